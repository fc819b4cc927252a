package perfetto

import (
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/gputrace/gputrace/common/export/internal/proto"
)

// The fields of Perfetto's messages (protos/perfetto/trace) that an export uses.
const (
	tracePacket = 1

	packetClockSnapshot = 6
	packetTimestamp     = 8
	packetSequence      = 10
	packetEvent         = 11
	packetInterned      = 12
	packetFlags         = 13
	packetCompressed    = 50
	packetDefaults      = 59
	packetTrack         = 60

	defaultsEvent = 11
	defaultsClock = 58

	snapshotClock    = 1
	snapshotPrimary  = 2
	clockID          = 1
	clockTimestamp   = 2
	clockIncremental = 3

	trackUUID    = 1
	trackName    = 2
	trackProcess = 3
	trackThread  = 4
	trackParent  = 5
	trackCounter = 8
	processPID   = 1
	processName  = 6
	threadPID    = 1
	threadTID    = 2
	threadName   = 5
	counterUnit  = 3

	eventCategory   = 3
	eventAnnotation = 4
	eventType       = 9
	eventNameID     = 10
	eventTrack      = 11
	eventName       = 23
	eventCounter    = 30
	eventFlow       = 47
	eventFlowEnd    = 48

	annotationNameID  = 1
	annotationBool    = 2
	annotationUint    = 3
	annotationInt     = 4
	annotationString  = 6
	annotationPointer = 7

	internedCategory       = 1
	internedEventName      = 2
	internedAnnotationName = 3
	internedID             = 1
	internedText           = 2
)

// The values of their enums.
const (
	stateCleared = 1
	stateNeeded  = 2

	clockMonotonic   = 3
	clockOfSequence  = 64
	unitBytes        = 3
	typeBegin        = 1
	typeEnd          = 2
	typeInstant      = 3
	typeCounterValue = 4
)

type message = proto.Message

// intern adds an entry to an InternedData.
func intern(m message, table protowire.Number, id uint64, name string) message {
	m, at := m.Open(table)
	return m.Uint(internedID, id).Text(internedText, name).Close(at)
}
