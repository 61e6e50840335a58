# IPROF_BACKEND(API, HEADER, SONAME, [PREFIXES], [CPPFLAGS])
# -----------------------------------------------------------
# Builds the backend of tracepoints/API.api if HEADER compiles. --with-API=DIR, then each of
# PREFIXES, then the compiler's own path is tried. SONAME is expanded by the shell once the header is
# found, and may use IPROF_MACRO; a backend that its runtime loads as a tool has none. Sets the
# conditional HAVE_API, API_CPPFLAGS, API_SONAME, and the shell variable API_prefix.
AC_DEFUN([IPROF_BACKEND], [
m4_pushdef([UP], m4_toupper([$1]))
AC_ARG_WITH([$1], [AS_HELP_STRING([--with-$1@<:@=DIR@:>@],
  [trace $1, with the headers in DIR/include @<:@default: if they are found@:>@])],
  [], [with_$1=check])
AC_MSG_CHECKING([for $1's headers])
have_$1=no
iprof_saved_CPPFLAGS=$CPPFLAGS
AS_CASE([$with_$1],
  [no], [set --],
  [yes|check], [set -- $4 default],
  [set -- "$with_$1"])
for iprof_prefix; do
  UP[]_CPPFLAGS="$5"
  dnl A compiler's own directory, as LLVM's with omp-tools.h, must come after our compiler's.
  AS_IF([test "x$iprof_prefix" != xdefault], [
    test -f "$iprof_prefix/include/$2" || test -n "m4_if([$1], [mpi], [$5])" || continue
    iprof_how=-isystem
    test -f "$iprof_prefix/include/stdarg.h" && iprof_how=-idirafter
    test "x$iprof_prefix" = x/usr || UP[]_CPPFLAGS="$5 $iprof_how $iprof_prefix/include"])
  CPPFLAGS="$iprof_saved_CPPFLAGS $UP[]_CPPFLAGS"
  AC_COMPILE_IFELSE([AC_LANG_SOURCE([[#include <$2>]])],
    [have_$1=yes; $1_prefix=$iprof_prefix; UP[]_SONAME=$3; break])
done
CPPFLAGS=$iprof_saved_CPPFLAGS
m4_ifval([$3], [test -n "$UP[]_SONAME" || have_$1=no])
AC_MSG_RESULT([$have_$1])
iprof_needs=`sed -n 's/^needs //p' "$srcdir/tracepoints/$1.api"`
AS_IF([test $have_$1 = yes],
  [m4_ifval([$3], [BUILT_APIS="$BUILT_APIS $1"; iprof_state="yes, for $UP[]_SONAME"],
    [BUILT_TOOLS="$BUILT_TOOLS $1"; iprof_state=yes])],
  [test "x$with_$1" = xno], [iprof_state="no, as asked"],
  [test "x$with_$1" = xcheck], [iprof_state="no; it needs $iprof_needs"],
  [AC_MSG_ERROR([--with-$1 was given, but $2 does not compile; it needs $iprof_needs])])
IPROF_ROW([iprof_backends], [$1], [$iprof_state])
API_FILES="$API_FILES \$(srcdir)/tracepoints/$1.api"
AC_SUBST([API_FILES])
AC_SUBST([BUILT_APIS])
AC_SUBST([BUILT_TOOLS])
AC_SUBST(UP[_CPPFLAGS])
AC_SUBST(UP[_SONAME])
AM_CONDITIONAL([HAVE_]UP, [test $have_$1 = yes])
m4_popdef([UP])
])

# IPROF_MACRO(HEADER, MACRO): for a SONAME; the macro's value in the header.
AC_DEFUN([IPROF_MACRO], [$(printf '%s\n' '@%:@include <$1>' $2 | $CC $CPPFLAGS -E -P -x c - | tail -n 1)])

# IPROF_NEEDED(COMPILER, FUNCTION, PATTERN, [LIBS]): the SONAME of the library that has a function.
AC_DEFUN([IPROF_NEEDED], [$(echo 'char $2(void); int main(void) { return $2(); }' |
  $1 -x c - -o conftest.needed $4 2>/dev/null && readelf -d conftest.needed |
  grep -oE '$3\.so@<:@.0-9@:>@*' | head -n 1; rm -f conftest.needed)])

# IPROF_ROW(VARIABLE, NAME, STATE): a line of the table that configure ends with.
AC_DEFUN([IPROF_ROW], [$1="$$1
`printf '  %-11s %s' $2 "$3"`"])
