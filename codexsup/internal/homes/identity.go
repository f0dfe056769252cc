package homes

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/catalog"
)

// markFile holds the random id that Codex gives a home when it first runs there.
const markFile = "installation_id"

// sightings has where each home was last seen, by the id that its Chats name.
var sightings = store.Notes[sighting]{Kind: "home"}

// sighting is what a home is known by.
type sighting struct {
	// Named is the path as configured, and Path the real one.
	Named, Path string
	// Mark is empty until Codex has run in the home.
	Mark    string
	Machine string
	// Agent is set for an agent's home in the state folder.
	Agent string
	// Since is when it was first seen so, in Unix milliseconds.
	Since int64
	// moved is whether the home had another path before. It is not stored.
	moved bool
}

// identity is a home's id, with the sighting that the store still lacks, if any.
type identity struct {
	id      string
	unsaved *sighting
}

// pathID is OpenClaw's id for the home at a path or URL. It is also the id of
// the first home that a store meets there.
func pathID(path string) string {
	return records.Digest("openclaw:codex-session-catalog-home:v1\x00" + path)
}

func readMark(dir string) string {
	mark, _ := os.ReadFile(filepath.Join(dir, markFile))
	if len(mark) == 0 {
		return ""
	}
	return records.Digest(strings.TrimSpace(string(mark)))
}

func (c *Registry) sight(named string) sighting {
	here := sighting{Path: RealPath(named), Mark: readMark(named)}
	here.Named, _ = filepath.Abs(named)
	here.Machine, _ = os.Hostname()
	if agent := filepath.Base(filepath.Dir(here.Named)); here.Named == c.agentHome(agent) {
		here.Agent = agent
	}
	return here
}

// identify says which home is at a path now. It gives none of the taken ids,
// and writes nothing, so it may be called within a transaction.
func (c *Registry) identify(named string, taken []string) (found identity, _ error) {
	here := c.sight(named)
	err := c.Opts.Store.View(c.life.Alive, func(r store.Reader) error {
		known, err := sightings.All(r)
		if err != nil {
			return err
		}
		slices.SortStableFunc(known, func(a, b store.Noted[sighting]) int { return cmp.Compare(b.Value.Since, a.Value.Since) })
		s := &recognition{here: here, known: known, taken: taken, sharedStore: c.Opts.SharedStore}
		if found.id = s.unchanged(); found.id != "" {
			return nil
		}
		if s.chats, err = r.Chats(); err != nil {
			return err
		}
		here.Since = time.Now().UnixMilli()
		found = identity{id: s.changed(), unsaved: &here}
		was, recorded, err := sightings.Get(r, "", found.id)
		here.moved = recorded && was.Path != here.Path || !recorded && found.id != pathID(here.Path)
		return err
	})
	if err != nil {
		return found, explain.Store(err)
	}
	return found, nil
}

// recognition matches one folder against the homes that a store knows.
type recognition struct {
	here        sighting
	known       []store.Noted[sighting] // the latest first
	chats       []store.Chat
	taken       []string
	sharedStore bool
}

// unchanged is the usual case, which needs no look at the Chats.
func (s *recognition) unchanged() string {
	// A folder that is missing, as on a disk that is not mounted, is no new home.
	missing := s.here.Agent == "" && !IsDir(s.here.Path)
	for _, k := range s.known {
		was := k.Value
		same := was.Named == s.here.Named && was.Path == s.here.Path && was.Mark == s.here.Mark && (was.Mark != "" || s.nearby(was))
		if (same || missing && s.samePlace(was)) && !slices.Contains(s.taken, k.ID) {
			return k.ID
		}
	}
	return ""
}

// changed weighs every id that the folder may have had, and else makes one.
func (s *recognition) changed() string {
	var marked, placed, unrecorded []string
	for _, k := range s.known {
		switch was := k.Value; {
		case was.Mark != "" && was.Mark == s.here.Mark:
			// While the original is still where it was, this is a copy and another home.
			if s.samePlace(was) || RealPath(was.Path) == s.here.Path || readMark(was.Path) != was.Mark {
				marked = append(marked, k.ID)
			}
		case s.samePlace(was) && (was.Mark == "" || len(s.threads(k.ID)) == 0 || s.holdsThreadOf(k.ID)):
			placed = append(placed, k.ID)
		}
	}
	// The Chats of store format 1 name a home only by the id of its path.
	for _, chat := range s.chats {
		id := chat.Route.Host
		moved := id == pathID(s.here.Named) || s.here.Agent == chat.Agent && !chat.Locked
		if (id == pathID(s.here.Path) || moved) && !s.recorded(id) && !slices.Contains(unrecorded, id) {
			unrecorded = append(unrecorded, id)
		}
	}
	unrecorded = slices.DeleteFunc(unrecorded, func(id string) bool { return id != pathID(s.here.Path) && !s.holdsThreadOf(id) })

	candidates := slices.DeleteFunc(slices.Concat(marked, placed, unrecorded), func(id string) bool { return slices.Contains(s.taken, id) })
	for _, id := range candidates {
		if slices.ContainsFunc(s.chats, func(chat store.Chat) bool { return chat.Route.Host == id }) {
			return id
		}
	}
	if len(candidates) > 0 {
		return candidates[0]
	}
	// Processes that meet a new home at once must give it the same id.
	id := pathID(s.here.Path)
	for n := 1; s.recorded(id) || slices.Contains(s.taken, id); n++ {
		id = pathID(s.here.Path + "\x00" + s.here.Machine + "\x00" + strconv.Itoa(n))
	}
	return id
}

func (s *recognition) recorded(id string) bool {
	return slices.ContainsFunc(s.known, func(k store.Noted[sighting]) bool { return k.ID == id })
}

// nearby reports whether a sighting's paths mean what they do here. A store in
// the state folder has only one machine, whatever that is called today.
func (s *recognition) nearby(was sighting) bool {
	return !s.sharedStore || was.Machine == s.here.Machine
}

func (s *recognition) samePlace(was sighting) bool {
	withStateFolder := was.Agent != "" && was.Agent == s.here.Agent && (!s.sharedStore || !IsDir(was.Path))
	return s.nearby(was) && (was.Path == s.here.Path || was.Named == s.here.Named || withStateFolder)
}

func (s *recognition) threads(id string) map[string]bool {
	threads := map[string]bool{}
	for _, chat := range s.chats {
		if thread := cmp.Or(chat.Thread, chat.Source); thread != "" && chat.Route.Host == id {
			threads[thread] = true
		}
	}
	return threads
}

// holdsThreadOf recognizes a home that has lost its mark, or whose mark was never noted.
func (s *recognition) holdsThreadOf(id string) bool {
	threads := s.threads(id)
	for _, folder := range []string{catalog.Sessions, catalog.Archive} {
		for file := range catalog.Files(filepath.Join(s.here.Path, folder)) {
			if threads[file.ID()] {
				return true
			}
		}
	}
	return false
}

// save notes where the home is now. After a failure the next use tries again,
// since a home can be read without it.
func (h *Home) save() {
	seen := h.unsaved.Swap(nil)
	if seen == nil {
		return
	}
	var err error
	if seen.moved {
		err = h.repoint(seen.Agent)
	}
	if err == nil {
		err = h.registry.Opts.Store.Update(h.registry.life.Open, func(tx store.Tx) error {
			if seen.moved && seen.Agent != "" {
				if err := h.moveWorkspace(tx, seen.Agent); err != nil {
					return err
				}
			}
			return sightings.Put(tx, "", h.HomeID, *seen)
		})
	}
	if err != nil {
		h.registry.life.Log.Warn("the place of a Codex home could not be noted", "error", err)
		h.unsaved.CompareAndSwap(nil, seen)
	}
}

// LastSeen returns the path at which the home with that id was last seen, or "".
func LastSeen(r store.Reader, id string) (string, error) {
	seen, _, err := sightings.Get(r, "", id)
	return seen.Path, err
}
