[[ $* == --console ]] || fail "Internal error"
for name in http_proxy HTTP_PROXY https_proxy HTTPS_PROXY; do
  [[ -z ${!name} ]] || fail "env '$name' is set, need unset it"
done
if [[ $ROLE == fe ]]; then
  check_heap JAVA_OPTS_FOR_JDK_17
  serve
fi
# The host is Docker Desktop's: its map count is too low, and it has swap.
swapon() { printf 'Filename\n/swap\n'; }
check_host() {
  if [[ 262144 -lt 2000000 ]]; then fail "Set kernel parameter 'vm.max_map_count' to a value greater than 2000000"; fi
  if [[ "$(swapon -s | wc -l)" -gt 1 ]]; then fail "Disable swap memory before starting be"; fi
  if [[ "$(ulimit -n)" -lt 60000 ]]; then fail "Set max number of open file descriptors to a value greater than 60000"; fi
}
[[ $SKIP_CHECK_ULIMIT == true ]] || check_host
check_back_end
serve
