# IPROF_REQUIRE(VARIABLE, MODULE, PACKAGE): a library without which there is no iprof.
AC_DEFUN([IPROF_REQUIRE], [
PKG_CHECK_MODULES([$1], [$2], [], [iprof_missing="$iprof_missing $3"])
$1_CFLAGS=`echo " $$1_CFLAGS" | sed 's, -I, -isystem ,g'`
])

# IPROF_OPTIONAL(NAME, MODULE, PACKAGE, FEATURE): a library that one feature needs. Sets HAVE_NAME,
# as a macro and a conditional, and NAME_CFLAGS and NAME_LIBS.
AC_DEFUN([IPROF_OPTIONAL], [
m4_pushdef([UP], m4_toupper([$1]))
AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [leave out $4])])
have_$1=no
AS_IF([test "x$with_$1" != xno], [PKG_CHECK_MODULES(UP, [$2], [have_$1=yes], [:])])
UP[]_CFLAGS=`echo " $UP[]_CFLAGS" | sed 's, -I, -isystem ,g; s, -D@<:@^ @:>@*,,g'`
AS_IF([test $have_$1 = yes], [AC_DEFINE([HAVE_]UP) iprof_state="yes, for $4"],
  [test "x$with_$1" = xyes], [AC_MSG_ERROR([--with-$1 was given, but $3 is not installed])],
  [iprof_state="no; install $3 for $4"])
IPROF_ROW([iprof_libraries], [$1], [$iprof_state])
AM_CONDITIONAL([HAVE_]UP, [test $have_$1 = yes])
m4_popdef([UP])
])
