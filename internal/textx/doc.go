// Package textx prepares people's text for a bound, a comparison or a screen:
// it shortens it, folds its case, and names the characters that a terminal
// would act on or that a reader would not see.
package textx
