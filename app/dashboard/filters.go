package dashboard

import (
	"net/url"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"lattice/app/history"
)

// selection is the filters that all sections share, as the address has them.
type selection struct{ repository, author, agent, days string }

func readSelection(query url.Values) selection {
	return selection{query.Get("repository"), query.Get("author"), query.Get("agent"), query.Get("days")}
}

func (s selection) query() url.Values {
	return url.Values{"repository": {s.repository}, "author": {s.author}, "agent": {s.agent}, "days": {s.days}}
}

// target leaves empty parameters out.
func target(path string, query url.Values) string {
	for name := range query {
		if query.Get(name) == "" {
			query.Del(name)
		}
	}
	return (&url.URL{Path: path, RawQuery: query.Encode()}).String()
}

// filter can only narrow what is readable.
func (s selection) filter(readable []int64) (history.Filter, error) {
	filter := history.Filter{Repositories: readable, Author: s.author, Agent: s.agent}
	if s.repository != "" {
		wanted, err := strconv.ParseInt(s.repository, 10, 64)
		if err != nil {
			return filter, badAddress("repository must be a repository's id")
		}
		filter.Repositories = slices.DeleteFunc(slices.Clone(readable), func(id int64) bool { return id != wanted })
	}
	if s.days != "" {
		days, err := strconv.ParseUint(s.days, 10, 16)
		if err != nil || days == 0 {
			return filter, badAddress("days must be a number from 1 to 65535")
		}
		// Whole days, as in the charts, so that every section counts the same runs.
		filter.From = time.Now().UTC().Truncate(24*time.Hour).AddDate(0, 0, 1-int(days))
	}
	return filter, nil
}

// field is one control of the filters' form.
type field struct {
	Label, Name string
	Options     []choice
}

// newField offers the current value even when no run has it, so that the form shows what was asked.
func newField(label, name, current string, options []choice) field {
	i := slices.IndexFunc(options, func(c choice) bool { return c.Value == current })
	if i < 0 {
		i, options = len(options), append(options, choice{Text: current, Value: current})
	}
	options[i].Current = true
	return field{label, name, options}
}

func named(all string, names []string) []choice {
	options := []choice{{Text: all}}
	for _, name := range names {
		options = append(options, choice{Text: name, Value: name})
	}
	return options
}

func (s selection) fields(choices history.Choices) []field {
	repositories := []choice{{Text: "All"}}
	for _, repository := range choices.Repositories {
		repositories = append(repositories, choice{Text: repository.Name, Value: strconv.FormatInt(repository.ID, 10)})
	}
	return []field{
		newField("Repository", "repository", s.repository, repositories),
		newField("Author", "author", s.author, named("All", choices.Authors)),
		newField("Agent", "agent", s.agent, named("All", choices.Agents)),
		newField("Period", "days", s.days, []choice{
			{Text: "All time"}, {Text: "Last 7 days", Value: "7"}, {Text: "Last 30 days", Value: "30"},
			{Text: "Last 90 days", Value: "90"}, {Text: "Last year", Value: "365"},
		}),
	}
}

// section is a page with filters.
type section struct {
	frame
	Target string
	Fields []field
	// Narrowed means that some filter is set.
	Narrowed bool
	// Next is the address of a list's next page, if it has one.
	Next string
}

// section lets load run the page's own query, beside the one for the filters' options.
func (v *visit) section(title, path string, query url.Values, load func(history.Filter) error) (section, error) {
	selected := readSelection(query)
	filter, err := selected.filter(v.readable)
	if err != nil {
		return section{}, err
	}
	var choices history.Choices
	var both errgroup.Group
	both.Go(func() error { return load(filter) })
	both.Go(func() (err error) {
		choices, err = v.history.Choices(v.ctx, v.readable)
		return err
	})
	err = both.Wait()
	return section{frame: v.frame(title, path, selected), Target: path, Fields: selected.fields(choices), Narrowed: selected != selection{}}, err
}

// continueAfter links to the same list from another position.
func (s *section) continueAfter(position string, query url.Values) {
	if position != "" {
		query.Set("after", position)
		s.Next = s.link(target(s.Target, query))
	}
}

// Only is the address of the section with one filter, for pages that have no form.
func (s section) Only(name, value string) string {
	return s.link(target(s.Target, url.Values{name: {value}}))
}
