# From the sorted lines "name suffix release" of the typedefs to the rows of cuda_variants.inc. A
# per-thread symbol bears the number of the plain one of its release.
# cuCtxResetPersistingL2Cache is left out, to be a function that the driver lacks.
$2 == "-" { releases[$1, ++count[$1]] = $3 }
$1 != "cuCtxResetPersistingL2Cache" {
    for (rank = count[$1]; rank > 1 && releases[$1, rank] > $3 + 0; rank--)
        ;
    suffix = $2 == "-" ? "" : $2
    printf "VARIANT(%s, %d, %d, %s%s%s)\n", $1, $3, suffix != "", $1, (rank > 1 ? "_v" rank : ""), suffix
}
END {
    print "VARIANT(cuProfilerStart, 4000, 0, cuProfilerStart)"
    print "VARIANT(cuProfilerStop, 4000, 0, cuProfilerStop)"
}
