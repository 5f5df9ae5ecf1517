package sandbox

/*
#define _GNU_SOURCE
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

// Only a process with one thread may enter a user namespace, and Go starts
// with several. A child could, but would not be the container's first process,
// which no command can signal. leaveRoot finishes the work, or reports a failure.
__attribute__((constructor)) static void lattice_leave_root(void) {
	if (getenv("LATTICE_SANDBOX_LEAVE_ROOT") != NULL && getpid() == 1) {
		(void)!unshare(CLONE_NEWUSER);
	}
}
*/
import "C"
