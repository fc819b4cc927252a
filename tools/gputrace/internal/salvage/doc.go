// Package salvage saves the buffers that dead processes left in shared memory with no launcher beside them.
package salvage
