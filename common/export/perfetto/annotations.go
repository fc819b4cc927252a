package perfetto

import (
	"github.com/gputrace/gputrace/common/api"
	"github.com/gputrace/gputrace/common/export/timeline"
)

// appendParam gives numbers and addresses as such, and all else as the text that dump shows.
func appendParam(b []byte, c *api.Call, i int) []byte {
	p := &c.Function.Params[i]
	plain := p.Type.Size <= 8 && (!p.Followed || len(c.Tail) == 0) // Its one word says all.
	isAddress := p.Shown.Kind == api.Pointer || p.Shown.Kind == api.Handle || p.Shown.Kind == api.Callback
	m, annotation := message(b).open(eventAnnotation)
	m = m.uint(annotationNameID, paramID(c.Function, i))
	switch word := c.Words[p.Word]; {
	case isAddress && (plain || word == 0):
		m = m.uint(annotationPointer, word)
	case plain && p.Shown.Kind == api.Uint:
		m = m.uint(annotationUint, word)
	case plain && p.Shown.Kind == api.Int:
		unused := 64 - 8*p.Shown.Size
		m = m.uint(annotationInt, uint64(int64(word)<<unused>>unused))
	default:
		var value int
		m, value = m.open(annotationString)
		m = message(c.AppendArg(m, i)).close(value)
	}
	return m.close(annotation)
}

func appendResult(b []byte, c *api.Call) []byte {
	if c.Function.Result.Kind == api.Void {
		return b
	}
	m, annotation := message(b).open(eventAnnotation)
	m, value := m.uint(annotationNameID, resultID).open(annotationString)
	return message(c.AppendResult(m, api.Text)).close(value).close(annotation)
}

func (m message) detail(d *timeline.Detail) message {
	m, annotation := m.open(eventAnnotation)
	switch m = m.uint(annotationNameID, detailID(d.Key)); d.Form {
	case timeline.Number:
		m = m.uint(annotationUint, d.N[0])
	case timeline.Address:
		m = m.uint(annotationPointer, d.N[0])
	case timeline.Text:
		m = m.text(annotationString, d.Text)
	case timeline.True:
		m = m.uint(annotationBool, 1)
	case timeline.Triple:
		var value int
		m, value = m.open(annotationString)
		m = message(d.AppendText(m)).close(value)
	}
	return m.close(annotation)
}
