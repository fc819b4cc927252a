package launch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/gputrace/gputrace/common/trace"
)

// A team is the launchers of one job's ranks. They agree through a shared directory, by exclusive creation alone: cluster
// file systems differ in their locks and cache their listings. Each rank's work is constant on average.
type team struct {
	trace.Place
	dir     string
	founded time.Time // Zero but for the rank that came first.
}

func inJob(place trace.Place) bool { return place.Rank >= 0 && place.Ranks != 1 }

var oddCharacters = regexp.MustCompile(`[^\w.-]+`)

// fileName makes a launcher's text fit to be part of a file's name.
func fileName(text string) string {
	name := oddCharacters.ReplaceAllString(text, "_")
	return name[max(len(name)-100, 0):]
}

// join gives errTaken if the claim is another job's. Where the launcher has no name for its jobs, a rank knows a rerun by
// finding that its own place is taken.
func join(claim string, place trace.Place, first bool) (*team, error) {
	name := fmt.Sprintf("job-%s-of-%d", fileName(place.Job), place.Ranks)
	t := &team{Place: place, dir: filepath.Join(claim, name)}
	if first {
		t.founded = time.Now()
		if err := os.Mkdir(t.dir, 0o700); err != nil {
			return nil, err
		}
	} else if founded(claim) != name {
		return nil, errTaken
	}
	err := t.create(fmt.Sprint("rank-", place.Rank))
	if errors.Is(err, fs.ErrExist) {
		err = errTaken
	}
	return t, err
}

// founded returns the name of the job that has a claim, or "". Its first rank may be between its two steps.
func founded(claim string) string {
	for pause := time.Millisecond; pause < 8*time.Second; pause *= 2 {
		names, err := someNames(claim, 1)
		if err != nil {
			break
		}
		if len(names) > 0 {
			return names[0]
		}
		time.Sleep(pause)
	}
	return ""
}

func (t *team) create(name string) error {
	file, err := os.OpenFile(filepath.Join(t.dir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}

// leave reports whether this rank speaks for the job, and whether all others have left.
func (t *team) leave() (speaks, last bool) {
	if t.Ranks == 0 {
		return t.Rank == 0, false
	}
	alone := t.isAlone()
	// A knock-out tournament in which the later of two goes on.
	for width := 1; width < t.Ranks; width *= 2 {
		group := t.Rank / width
		if (group^1)*width < t.Ranks && !errors.Is(t.create(fmt.Sprintf("left-%d-%d", width, group/2)), fs.ErrExist) {
			return alone, false
		}
	}
	return true, true
}

// isAlone reports whether no other rank has come, as when each has a directory of its own. It gives them until a little
// after the first rank's start.
func (t *team) isAlone() bool {
	if t.founded.IsZero() {
		return false
	}
	const grace = 3 * time.Second
	for ; ; time.Sleep(10 * time.Millisecond) {
		if names, _ := someNames(t.dir, 2); len(names) != 1 {
			return false
		}
		if time.Since(t.founded) > grace {
			return true
		}
	}
}
