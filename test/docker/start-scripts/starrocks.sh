[[ $# -eq 0 ]] || fail "Internal error"
exec >>"$ROLE_HOME/log/$ROLE.out" 2>&1
if [[ $ROLE == fe ]]; then check_heap JAVA_OPTS; else check_back_end; fi
serve
