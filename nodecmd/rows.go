package nodecmd

// ReadRows gives the catalog's rows of some threads, with their opening lines.
// Those are transcript text, which the catalog's own command never carries.
var ReadRows = Define[RowsParams, OpenedRows]("codexsup.threads.read.v1", Reads)

// RowsParams names up to [MaxRows] threads by their whole ids.
type RowsParams struct {
	ThreadIDs []string `json:"threadIds"`
}

// Check holds the list to its bound.
func (p *RowsParams) Check() error {
	if len(p.ThreadIDs) > MaxRows {
		return invalid("threadIds has over %d entries", MaxRows)
	}
	return nil
}

// OpenedRows leaves out the threads that are not in the catalog.
type OpenedRows struct {
	Rows []OpenedRow `json:"rows"`
}

// OpenedRow is a row and, if it has no name, the start of its first prompt.
type OpenedRow struct {
	Row     Row    `json:"row"`
	Opening string `json:"opening,omitzero"`
}

// Check holds the rows to their bounds.
func (r *OpenedRows) Check() error {
	if len(r.Rows) > MaxRows {
		return invalid("rows has over %d entries", MaxRows)
	}
	for i := range r.Rows {
		r.Rows[i].Opening = fit(r.Rows[i].Opening, maxLabel)
		if err := r.Rows[i].Row.check(); err != nil {
			return err
		}
	}
	return nil
}
