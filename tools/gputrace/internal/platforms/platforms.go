// Package platforms keeps the dynamic linker of a 32-bit program from complaining of the agent's 64-bit libraries. Their
// paths go through $PLATFORM, which each linker expands in its own way, and a 32-bit one finds empty libraries there.
package platforms

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
)

// What glibc expands $PLATFORM to on an x86-64 machine. platforms.bzl has the same lists.
var (
	Wide   = []string{"x86_64", "haswell", "xeon_phi"}
	Narrow = []string{"i686", "i586"}
)

// EmptyLibrary returns an i386 shared library that does nothing, whether it is preloaded or an auditor. It is not
// compiled, as few machines have a compiler for that.
func EmptyLibrary() []byte {
	const auditorsEntry = "la_version"
	var f struct {
		Header   elf.Header32
		Segments [4]elf.Prog32
		Dynamic  [6]elf.Dyn32
		Symbols  [2]elf.Sym32
		Hash     [5]uint32
		Names    [1 + len(auditorsEntry) + 1]byte
		Code     [6]byte
	}
	size := func(part any) uint32 { return uint32(binary.Size(part)) }
	segments := size(f.Header)
	dynamic := segments + size(f.Segments)
	symbols := dynamic + size(f.Dynamic)
	hash := symbols + size(f.Symbols)
	names := hash + size(f.Hash)
	code := names + size(f.Names)

	f.Header = elf.Header32{
		Ident: [elf.EI_NIDENT]byte{0x7f, 'E', 'L', 'F', byte(elf.ELFCLASS32), byte(elf.ELFDATA2LSB), byte(elf.EV_CURRENT)},
		Type:  uint16(elf.ET_DYN), Machine: uint16(elf.EM_386), Version: uint32(elf.EV_CURRENT),
		Ehsize: uint16(segments), Phoff: segments, Phentsize: uint16(size(f.Segments[0])), Phnum: uint16(len(f.Segments)),
	}
	// The file is mapped twice: as code, and a page higher as data, which the linker writes to.
	const page, readWrite = 4096, uint32(elf.PF_R | elf.PF_W)
	f.Segments = [...]elf.Prog32{
		{Type: uint32(elf.PT_LOAD), Filesz: size(f), Memsz: size(f), Flags: uint32(elf.PF_R | elf.PF_X), Align: page},
		{Type: uint32(elf.PT_LOAD), Vaddr: page, Filesz: size(f), Memsz: size(f), Flags: readWrite, Align: page},
		{Type: uint32(elf.PT_DYNAMIC), Off: dynamic, Vaddr: page + dynamic, Filesz: size(f.Dynamic), Memsz: size(f.Dynamic), Flags: readWrite},
		{Type: uint32(elf.PT_GNU_STACK), Flags: readWrite},
	}
	f.Dynamic = [...]elf.Dyn32{
		{Tag: int32(elf.DT_SYMTAB), Val: symbols},
		{Tag: int32(elf.DT_SYMENT), Val: size(f.Symbols[0])},
		{Tag: int32(elf.DT_HASH), Val: hash},
		{Tag: int32(elf.DT_STRTAB), Val: names},
		{Tag: int32(elf.DT_STRSZ), Val: size(f.Names)},
		{Tag: int32(elf.DT_NULL)},
	}
	f.Symbols[1] = elf.Sym32{Name: 1, Value: code, Size: size(f.Code), Info: elf.ST_INFO(elf.STB_GLOBAL, elf.STT_FUNC), Shndx: 1}
	f.Hash = [...]uint32{1, 2, 1, 0, 0} // One bucket and two symbols, of which the bucket has the second.
	copy(f.Names[1:], auditorsEntry)
	f.Code = [...]byte{0xb8, 1, 0, 0, 0, 0xc3} // return 1

	var file bytes.Buffer
	_ = binary.Write(&file, binary.LittleEndian, f) // Its size is fixed.
	return file.Bytes()
}
