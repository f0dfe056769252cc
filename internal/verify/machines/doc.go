// Package machines runs the command line as a Gateway and a node, in processes
// of their own and with a network between them that breaks. It has only tests,
// which move into a network namespace and so need Linux, and root or user
// namespaces.
package machines
