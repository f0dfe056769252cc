package sqlite

import (
	"fmt"

	"github.com/ncruces/go-sqlite3"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// largeValue is the size from which a value leaves its connection swollen.
const largeValue = 4 << 20

// record is a column that holds a struct as JSON. It is scanned before the
// columns that hold single members of the same struct.
type record struct{ of any }

// bind and scan take pointers, so that one list of fields serves both.
func (c *conn) bind(stmt *sqlite3.Stmt, i int, field any) error {
	switch v := field.(type) {
	case *string:
		c.weigh(len(*v))
		return stmt.BindText(i, *v)
	case *[]byte:
		c.weigh(len(*v))
		return stmt.BindBlob(i, *v)
	case *int64:
		return stmt.BindInt64(i, *v)
	case record:
		data, err := jsonx.Sparse(v.of)
		if err != nil {
			return err
		}
		c.weigh(len(data))
		return stmt.BindRawText(i, data)
	}
	panic(fmt.Sprintf("no column holds a %T", field))
}

func (c *conn) scan(stmt *sqlite3.Stmt, i int, field any) error {
	switch v := field.(type) {
	case *string:
		*v = stmt.ColumnText(i)
		c.weigh(len(*v))
	case *[]byte:
		*v = stmt.ColumnBlob(i, nil)
		c.weigh(len(*v))
	case *int64:
		*v = stmt.ColumnInt64(i)
	case *bool:
		*v = stmt.ColumnBool(i)
	case record:
		data := stmt.ColumnRawText(i)
		c.weigh(len(data))
		if err := jsonx.Unmarshal(data, v.of); err != nil {
			return damage("a record cannot be read: " + err.Error())
		}
	default:
		panic(fmt.Sprintf("no column holds a %T", field))
	}
	return nil
}

func (c *conn) weigh(size int) { c.swollen = c.swollen || size >= largeValue }
