package storetest

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/model"
)

// Run runs the conformance test. It calls open for each empty store that it
// needs, and closes that store afterwards.
func Run(t *testing.T, open func(t *testing.T) store.Store) {
	for _, test := range []struct {
		name string
		run  func(suite)
	}{
		{"EveryFieldComesBackAsItWentIn", everyFieldComesBack},
		{"WhatIsMissingIsNotFound", missingIsNotFound},
		{"ChatsComeNewestFirst", chatsComeNewestFirst},
		{"UsersAreFoundBySourceBindingAndIntent", usersAreFound},
		{"HoldsAndMadeThreadsArePerHost", holdsAndMadeArePerHost},
		{"RevisionFollowsOnlyWhatTheCatalogShows", revisionFollowsTheCatalog},
		{"MessagesKeepTheirOrderAndChat", messagesKeepOrderAndChat},
		{"MessageIDsAreNeverReused", idsAreNeverReused},
		{"ASendIsUniqueWithinItsChat", sendIsUnique},
		{"PagesKeepTheirBounds", pagesKeepTheirBounds},
		{"NotesKeepTheirOrderAndGoWithTheirChat", notesKeepOrderAndChat},
		{"ANoteHoldsAnyBytes", noteHoldsAnyBytes},
		{"TypedNotesComeBack", typedNotesComeBack},
		{"TheFeedNamesWhatChanged", feedNamesWhatChanged},
		{"WatchersWakeForCommitsAndReleases", watchersWake},
		{"ACopyReplacesEverything", copyReplacesEverything},
		{"AFailedUpdateChangesNothing", failedUpdateChangesNothing},
		{"UpdatesAreSerialized", updatesAreSerialized},
		{"AViewIsOneSnapshot", viewIsOneSnapshot},
		{"AViewDoesNotWaitForAWriter", viewDoesNotWait},
		{"AWaitEndsWithItsContext", waitEndsWithContext},
		{"AnOwnerLivesUntilReleased", ownerLivesUntilReleased},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := suite{t, open(t), open}
			defer func() { s.ok(s.store.Close()) }()
			test.run(s)
		})
	}
}

type suite struct {
	*testing.T
	store store.Store
	open  func(*testing.T) store.Store
}

func (s suite) ok(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s suite) is(err, want error) {
	s.Helper()
	if !errors.Is(err, want) {
		s.Fatalf("got the error %v, want %v", err, want)
	}
}

func (s suite) update(change func(store.Tx)) {
	s.Helper()
	s.ok(s.store.Update(s.Context(), func(tx store.Tx) error { change(tx); return nil }))
}

func (s suite) view(read func(store.Reader)) {
	s.Helper()
	s.ok(s.store.View(s.Context(), func(r store.Reader) error { read(r); return nil }))
}

func (s suite) add(tx store.Tx, key string, m store.Message) store.Message {
	s.Helper()
	var err error
	m.ID, err = tx.Append(key, m)
	s.ok(err)
	return m
}

// expect returns a check of a call's two results.
func expect[T any](s suite, want T) func(T, error) {
	return func(got T, err error) {
		s.Helper()
		s.ok(err)
		if !reflect.DeepEqual(got, want) {
			s.Fatalf("got %#v, want %#v", got, want)
		}
	}
}

func expectAll[T any](s suite, want ...T) func([]T, error) {
	return func(got []T, err error) {
		s.Helper()
		s.ok(err)
		if !slices.EqualFunc(got, want, func(a, b T) bool { return reflect.DeepEqual(a, b) }) {
			s.Fatalf("got %+v, want %+v", got, want)
		}
	}
}

func errOf[T any](_ T, err error) error { return err }

func chat(key string) store.Chat {
	return store.Chat{Chat: model.Chat{Key: key, Route: model.Route{Host: "here"}}}
}

// filled gives every text and number of a T its own value, and sets the nth
// of each few flags, so that a field which a store drops or swaps shows.
func filled[T any](text string, nth int) T {
	var record T
	var fields, flags int
	var fill func(reflect.Value)
	fill = func(v reflect.Value) {
		fields++
		if raw, ok := v.Addr().Interface().(*jsonx.Raw); ok {
			*raw = fmt.Append(nil, fields)
			return
		}
		switch v.Kind() {
		case reflect.Struct:
			for i := range v.NumField() {
				fill(v.Field(i))
			}
		case reflect.Pointer:
			v.Set(reflect.New(v.Type().Elem()))
			fill(v.Elem())
		case reflect.Slice:
			v.Set(reflect.MakeSlice(v.Type(), 1, 1))
			fill(v.Index(0))
		case reflect.Map:
			key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
			fill(key)
			fill(value)
			v.Set(reflect.MakeMap(v.Type()))
			v.SetMapIndex(key, value)
		case reflect.Float64:
			v.SetFloat(float64(fields) + 0.5)
		case reflect.Uint8, reflect.Uint32, reflect.Uint64, reflect.Uint:
			v.SetUint(uint64(fields))
		case reflect.String:
			v.SetString(fmt.Sprint(text, fields))
		case reflect.Bool:
			v.SetBool(flags%samples == nth)
			flags++
		default:
			v.SetInt(1<<60 + int64(fields))
		}
	}
	fill(reflect.ValueOf(&record).Elem())
	return record
}
