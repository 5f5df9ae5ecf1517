package knowledge

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"lattice/judge/manifest"
	"lattice/judge/workspace"
)

const (
	// enoughProjects counts the project that proposes the lesson.
	enoughProjects = 2
	// centralCopies is where the shell Lattice copies each project's knowledge.
	centralCopies = "projects"
)

// Proposal offers a project's lesson to every project.
type Proposal struct {
	Owner  string `json:"owner"`
	Source string `json:"source"`
	// Projects names those whose knowledge was found to hold the lesson.
	Projects []string `json:"proven_in"`
	Branch   string   `json:"branch"`
}

// Propose pushes a branch to the central repository that adds a promoted lesson.
// The repositories in provenIn must hold it too; ruleNames is for reading their manifests.
func (p *Project) Propose(ctx context.Context, name string, proposal Proposal, provenIn, ruleNames []string) (Decision, error) {
	if isBlank(proposal.Owner) || isBlank(proposal.Source) {
		return Decision{}, refuse("a central lesson needs --owner and --source")
	}
	if p.Manifest.CentralRepo == "" || p.Manifest.Name == "" {
		return Decision{}, refuse("set context.central.repo and project.name in %s first", manifest.Path)
	}
	lesson, err := p.lesson(name)
	if err != nil {
		return Decision{}, err
	}
	central, err := workspace.OpenClone(ctx, p.Root, p.Manifest.CentralRepo)
	if err != nil {
		return Decision{}, fmt.Errorf("cannot read the central repository: %w", err)
	}
	defer central.Close()

	proposal.Projects = []string{p.Manifest.Name}
	for _, url := range provenIn {
		project, err := p.provenIn(ctx, url, lesson, ruleNames)
		if err != nil {
			return Decision{}, fmt.Errorf("--proven-in %s: %w", url, err)
		}
		proposal.count(project)
	}
	copies, _ := readLessons(central.Default, centralCopies, p.Now)
	for _, other := range copies {
		if parts := strings.Split(other.File, "/"); len(parts) > 2 && lesson.agrees(other) {
			proposal.count(parts[1])
		}
	}
	if len(proposal.Projects) < enoughProjects {
		return Decision{}, refuse("only %s holds this lesson, and a central one must be proven in %d projects: name another's repository with --proven-in", p.Manifest.Name, enoughProjects)
	}
	return p.push(ctx, central, lesson, proposal)
}

func (p *Project) push(ctx context.Context, central *workspace.Clone, lesson Lesson, proposal Proposal) (Decision, error) {
	// The text names the branch, so a lesson is proposed once, from whichever project.
	id := fmt.Sprintf("lesson-%.6x", sha256.Sum256([]byte(lesson.Text)))
	d := Draft{RunID: lesson.Name, Origin: proposal.Source, Category: lesson.Category, Action: lesson.action, Triggers: lesson.triggers, Lesson: lesson.markdown}
	record := p.decision("propose", d)
	proposal.Branch = "lattice/" + id
	record.Archive, record.Target, record.Central = lesson.archive, "lessons/"+id+".md", &proposal
	if central.Default.Identity(record.Target) != "" {
		return Decision{}, refuse("the central repository holds this lesson already, in %s", record.Target)
	}
	// The record comes first, so that no proposal is without one.
	if err := writeRecord(p.disk, record.File, record); err != nil {
		return Decision{}, err
	}
	page := pageHead(proposal.Owner, p.Now) + "\n" + d.Entry(Promotion{At: p.Now, Expires: lesson.lastDay(), projects: proposal.Projects})
	pushed, err := central.Propose(ctx, proposal.Branch, record.Target, page, "Propose a lesson that several projects have learnt\n")
	if err == nil && !pushed {
		err = refuse("this lesson is proposed already, on the central repository's branch %s", proposal.Branch)
	}
	if err != nil {
		return Decision{}, errors.Join(err, p.disk.root.Remove(record.File))
	}
	return record, nil
}

// count adds a project once, however its name is spelled as a folder.
func (p *Proposal) count(project string) {
	folder := strings.NewReplacer("/", "_", " ", "_", "\t", "_").Replace
	if !slices.ContainsFunc(p.Projects, func(known string) bool { return strings.EqualFold(folder(known), folder(project)) }) {
		p.Projects = append(p.Projects, project)
	}
}

// lesson finds a promoted lesson by its name, its place or its draft.
func (p *Project) lesson(name string) (Lesson, error) {
	lessons, _ := readLessons(p.disk, p.Manifest.KnowledgeDir, p.Now)
	lessons = slices.DeleteFunc(lessons, func(l Lesson) bool {
		return l.Name != name && l.String() != p.relative(name) && (l.archive == "" || stem(l.archive) != name && stem(l.archive) != stem(name))
	})
	switch {
	case len(lessons) == 0:
		return Lesson{}, refuse("%s is not a lesson of this project: promote it here first, or see lattice learn list", name)
	case len(lessons) > 1:
		return Lesson{}, fmt.Errorf("%s could be %s or %s: give its place", name, lessons[0].Place, lessons[1].Place)
	case lessons[0].Expired:
		return Lesson{}, refuse("%s expired on %s", name, lessons[0].Expires)
	}
	return lessons[0], nil
}

// provenIn returns the name of the project at url, if its default branch holds the lesson.
func (p *Project) provenIn(ctx context.Context, url string, lesson Lesson, ruleNames []string) (string, error) {
	clone, err := workspace.OpenClone(ctx, p.Root, url)
	if err != nil {
		return "", err
	}
	defer clone.Close()
	content, err := clone.Default.Read(manifest.Path)
	if err != nil {
		return "", err
	}
	rules, err := manifest.Parse(content, ruleNames)
	if err != nil {
		return "", err
	}
	if rules.Name == "" {
		return "", refuse("its manifest has no project.name")
	}
	if lessons, _ := readLessons(clone.Default, rules.KnowledgeDir, p.Now); !slices.ContainsFunc(lessons, lesson.agrees) {
		return "", refuse("%s on its default branch holds no current lesson in much the same words", rules.KnowledgeDir)
	}
	return rules.Name, nil
}

// agrees reports whether another lesson is current, and shares half of the longer one's words.
func (l Lesson) agrees(other Lesson) bool {
	ours, theirs := phraseOf(l.Text).terms(), phraseOf(other.Text).terms()
	return !other.Expired && (l.Text == other.Text || 2*ours.shared(theirs) >= max(len(ours), len(theirs), 1))
}
