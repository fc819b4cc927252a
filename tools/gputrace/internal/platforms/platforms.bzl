"""The folders of the installed tree that $PLATFORM leads to. platforms.go says why."""

load("//tools/bazel:copy.bzl", "copy_files")

_WIDE = ["x86_64", "haswell", "xeon_phi"]
_NARROW = ["i686", "i586"]

def platform_folders(name, libraries, into):
    """Makes a folder for each platform, with the libraries or with empty ones of their names.

    Args:
      name: the name of the group of all these files.
      libraries: the labels of what goes into LD_PRELOAD or LD_AUDIT.
      into: the agent's folder.
    """
    for platform in _WIDE:
        copy_files(name = name + "_" + platform, srcs = libraries, into = into + "/" + platform, tags = ["manual"])
    native.genrule(
        name = name + "_empty",
        outs = ["/".join([into, platform, library.split(":")[1]]) for platform in _NARROW for library in libraries],
        cmd = "for out in $(OUTS); do $(execpath //tools/gputrace/internal/platforms/emptylib) >$$out; done",
        tools = ["//tools/gputrace/internal/platforms/emptylib"],
        tags = ["manual"],
    )
    native.filegroup(name = name, srcs = [name + "_" + part for part in _WIDE + ["empty"]], tags = ["manual"])
