# Sourced by the stand-in images' start scripts, which set ENGINE, ROLE and ROLE_HOME. It fails where the real ones do.
conf=$ROLE_HOME/conf/$ROLE.conf
mkdir -p "$ROLE_HOME/log"

fail() {
  echo "$*"
  exit 1
}

# The last value of a key wins, and the environment counts for nothing.
setting() {
  sed -n -E "s/^$1 *= *//p" "$conf" | tail -n 1
}

# The container's limit, or else the machine's memory.
room_mib() {
  local limit total
  limit=$(cat /sys/fs/cgroup/memory.max /sys/fs/cgroup/memory/memory.limit_in_bytes 2>/dev/null)
  total=$(grep MemTotal /proc/meminfo | grep -oE '[0-9]+')
  if [[ $limit =~ ^[0-9]{1,15}$ ]]; then echo $((limit >> 20)); else echo $((total >> 10)); fi
}

check_heap() {
  local options most least
  options=$(setting "$1")
  most=$(grep -oE -- '-Xmx[0-9]+m' <<<"$options" | grep -oE '[0-9]+')
  least=$(grep -oE -- '-Xms[0-9]+m' <<<"$options" | grep -oE '[0-9]+')
  [[ $options == *--add-opens* ]] || fail "java.lang.reflect.InaccessibleObjectException"
  ((${least:-0} <= most)) || fail "Initial heap size set to a larger value than the maximum heap size"
  ((most < 8192 && most < $(room_mib))) || fail "os::commit_memory failed; error='Cannot allocate memory'"
}

check_back_end() {
  [[ $(setting mem_limit) =~ ^([0-9]+)M$ ]] || fail "Failed to parse mem limit"
  ((BASH_REMATCH[1] < $(room_mib))) || fail "terminate called after throwing an instance of 'std::bad_alloc'"
  local files
  files=$(setting min_file_descriptor_number)
  (($(ulimit -n) >= ${files:=60000})) || fail "File descriptor number is less than $files"
}

serve() {
  [[ $(setting sys_log_level) == INFO ]] || fail "The last line of the shipped conf file is damaged"
  [[ $(setting priority_networks) == "$(hostname -i)/32" ]] || fail "No address matches priority_networks"
  # As glog does, the BE keeps a link to its current log file.
  local log=fe.log
  if [[ $ROLE == be ]]; then
    log=be.INFO.log.20260101-000000
    ln -s "$log" "$ROLE_HOME/log/be.INFO"
  fi
  echo $$ >"$ROLE_HOME/bin/$ROLE.pid"
  exec node /stand-in/main.mjs "$ENGINE" "$ROLE" >>"$ROLE_HOME/log/$log"
}
