// Package store defines where a Supervisor keeps its Chats.
//
// A Chat's record, messages, provenance and binding live in one [Store], so
// one transaction changes them together. Package sqlite is the default
// implementation, package postgres serves several machines, and package
// storetest checks any other.
//
// A store keeps what it is given. It makes no decision of the protocol.
package store
