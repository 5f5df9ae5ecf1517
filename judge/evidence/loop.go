package evidence

// Origin says whose change a run judged. A local run has only Branch and Author.
type Origin struct {
	// Repository is "owner/name".
	Repository  string `json:"repository,omitempty"`
	PullRequest int    `json:"pull_request,omitempty"`
	Branch      string `json:"branch,omitempty"`
	Author      string `json:"author,omitempty"`
}

// Retries is how many failing pushes a pull request has had, and may have.
type Retries struct {
	Spent int `json:"spent"`
	Max   int `json:"max"`
}

// Lesson is promoted knowledge that a failure of this run matches.
type Lesson struct {
	// Finding is the id of that failure.
	Finding string `json:"finding"`
	Title   string `json:"title"`
	Text    string `json:"text"`
	// Place is in the base branch.
	Place
}
