// Package adapter gives the Gateway and the node the parts of a Supervisor that
// are no business of its other users, and so are not among its methods.
package adapter
