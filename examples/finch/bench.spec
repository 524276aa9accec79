// The training set: one benchmark. docs/finch.md says how to build proxycomp and run this.
// Commands run in $FINCH_HOME/evaluate, so `..` leads to this folder's files.
newbench {
    $bindir = "..";
    $bench  = "$bindir/proxycomp";
    $clean  = "rm -f *";
    setup   = "";
    compile = "$bench";
    link    = "";
    run     = "";
    check   = "";
    clean   = "$clean";
}
