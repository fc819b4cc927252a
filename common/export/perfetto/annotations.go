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
	m, annotation := message(b).Open(eventAnnotation)
	m = m.Uint(annotationNameID, paramID(c.Function, i))
	switch word := c.Words[p.Word]; {
	case isAddress && (plain || word == 0):
		m = m.Uint(annotationPointer, word)
	case plain && p.Shown.Kind == api.Uint:
		m = m.Uint(annotationUint, word)
	case plain && p.Shown.Kind == api.Int:
		unused := 64 - 8*p.Shown.Size
		m = m.Uint(annotationInt, uint64(int64(word)<<unused>>unused))
	default:
		var value int
		m, value = m.Open(annotationString)
		m = message(c.AppendArg(m, i)).Close(value)
	}
	return m.Close(annotation)
}

func appendResult(b []byte, c *api.Call) []byte {
	if c.Function.Result.Kind == api.Void {
		return b
	}
	m, annotation := message(b).Open(eventAnnotation)
	m, value := m.Uint(annotationNameID, resultID).Open(annotationString)
	return message(c.AppendResult(m, api.Text)).Close(value).Close(annotation)
}

func appendDetail(m message, d *timeline.Detail) message {
	m, annotation := m.Open(eventAnnotation)
	switch m = m.Uint(annotationNameID, detailID(d.Key)); d.Form {
	case timeline.Number:
		m = m.Uint(annotationUint, d.N[0])
	case timeline.Address:
		m = m.Uint(annotationPointer, d.N[0])
	case timeline.Text:
		m = m.Text(annotationString, d.Text)
	case timeline.True:
		m = m.Uint(annotationBool, 1)
	case timeline.Triple:
		var value int
		m, value = m.Open(annotationString)
		m = message(d.AppendText(m)).Close(value)
	}
	return m.Close(annotation)
}
