// Package words says what it means for a text to match what a person typed.
//
// [AppendTerms] gives the terms under which a text is indexed, and a [Query]
// gives the terms that any match must have. Those only narrow the field:
// [Query.Match] alone decides, from the text itself.
package words
