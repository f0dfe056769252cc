// Package records is the store as the Supervisor uses it: typed errors, and
// the names of Chats and messages. It decides nothing.
package records
