"""Makes a repository of Debian or conda-forge packages, for tests to build and run against."""

load("//tools/bazel:fetch.bzl", "fetch")
load("//tools/bazel:messages.bzl", "stop")

_BUILD = """\
load("@rules_cc//cc:defs.bzl", "cc_library")

package(default_visibility = ["//visibility:public"])

exports_files(glob(["*.txt"]))

filegroup(name = "prefix", srcs = glob(["*.txt"]))

cc_library(name = "headers", hdrs = glob(["include/**"], allow_empty = True), includes = {includes})

cc_library(name = "runtime", linkopts = {linkopts}, deps = [":headers"])
"""

def _install_conda(ctx):
    name = ctx.attr.title + "_conda"
    if ctx.os.arch != "amd64":
        return fetch(ctx, ["conda", name] + ctx.attr.conda)
    lock = Label(":locks/%s.lock" % ctx.attr.title)
    pins = ctx.read(lock)
    for package in ctx.attr.conda:
        if "\n%s=" % package not in pins:
            stop("%s lacks %s; CONTRIBUTING.md says how to renew it" % (lock, package))
    return fetch(ctx, ["conda-lock", name, lock])

def _install(ctx):
    """Returns the prefix and library directories from the first source that this machine can fetch."""
    errors = []
    if ctx.attr.debian:
        debian = fetch(ctx, ["debian", ctx.attr.title + "_debian"] + ctx.attr.debian)
        if not debian.error:
            lib = "/lib/%s-linux-gnu" % {"amd64": "x86_64"}.get(ctx.os.arch, ctx.os.arch)
            return debian.prefix + "/usr", [debian.prefix + "/usr" + lib, debian.prefix + lib]
        errors.append(debian.error)
    if ctx.attr.conda:
        conda = _install_conda(ctx)
        if not conda.error:
            return conda.prefix, [conda.prefix + "/" + ctx.attr.conda_lib_dir]
        errors.append(conda.error)
    return stop("; or ".join(errors))

def _package_impl(ctx):
    prefix, lib_dirs = _install(ctx)
    library_path = ":".join(lib_dirs)
    ctx.file("prefix.txt", prefix, executable = False)
    ctx.file("lib_dir.txt", lib_dirs[0], executable = False)
    ctx.file("library_path.txt", library_path, executable = False)

    # Only the named headers: the prefix has those of every dependency too.
    includes = []
    for name in ctx.attr.headers:
        header = ctx.path(prefix + "/include/" + name)
        if header.exists:
            ctx.symlink(header, "include/" + name)
            includes.append(("include/" + name).rpartition("/")[0])

    # The libraries want a newer glibc than the toolchain's sysroot has; the host supplies it when they run.
    linkopts = ["-Wl,--allow-shlib-undefined", "-Wl,-rpath-link," + library_path]
    linkopts += [lib_dirs[0] + "/" + library for library in ctx.attr.libraries]

    build = _BUILD.format(includes = depset(includes).to_list(), linkopts = linkopts)
    for name, template in ctx.attr.scripts.items():
        ctx.template(name, Label(template), {"@PREFIX@": prefix, "@LIBRARY_PATH@": library_path})
        build += "\nexports_files([%r])\n" % name
    ctx.file("BUILD.bazel", build)

third_party_package = repository_rule(
    _package_impl,
    doc = """Installs packages into the project's cache when a target first needs them, and defines:

    :prefix   data that tells testing/testenv where they are; a genrule reads :prefix.txt
    :headers  a cc_library of the headers
    :runtime  a cc_library that also links the libraries, with no rpath
    """,
    attrs = {
        "conda": attr.string_list(doc = "conda-forge packages, used if there are no Debian ones to be had. On x86_64 they come by their lock file."),
        "conda_lib_dir": attr.string(default = "lib"),
        "debian": attr.string_list(doc = "Debian 12 packages."),
        "headers": attr.string_list(doc = "Files and directories under include/, included by their last name."),
        "libraries": attr.string_list(doc = "The files that :runtime links."),
        "scripts": attr.string_dict(doc = "Target name to the label of a script with @PREFIX@ and @LIBRARY_PATH@."),
        "title": attr.string(mandatory = True, doc = "Names the packages in the cache, in errors and in locks/."),
    },
)
