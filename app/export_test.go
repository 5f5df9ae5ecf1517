package app

import "time"

// SetFirstRetry changes the back-off of the services created afterwards.
func SetFirstRetry(wait time.Duration) { firstRetry = wait }
