// The training set: one benchmark. docs/finch.md says how to build proxycomp and run this.
newbench {
    $bindir = "$PWD";
    $bench  = "$bindir/proxycomp";
    $clean  = "rm -f *";
    setup   = "";
    compile = "$bench";
    link    = "";
    run     = "";
    check   = "";
    clean   = "$clean";
}
