# Sourced by the scripts in bin/.

# Sets the array java_command: the JVM of JAVA_HOME or the PATH, its flags, and then JAVA_OPTS.
find_java() {
  local java=${JAVA_HOME:+$JAVA_HOME/bin/}java version given=()
  if ! java=$(command -v "$java"); then
    echo "semel: Java 17 or later is needed, but ${JAVA_HOME:-the PATH} has no java." >&2
    return 1
  fi
  version=$(_java_version "$java")
  if ((${version:-17} < 17)); then
    echo "semel: Java 17 or later is needed, but $java is older." >&2
    return 1
  fi

  # RocksDB and the compression libraries load native code, and some of Kafka's libraries use Unsafe.
  java_command=("$java" --enable-native-access=ALL-UNNAMED)
  if ((${version:-17} >= 23)); then java_command+=(--sun-misc-unsafe-memory-access=allow); fi
  # The JVM refuses to start with two collectors.
  local collector='-XX:\+Use(Serial|Parallel|G1|Z|Shenandoah|Epsilon)GC'
  if ! [[ "${JAVA_OPTS-} ${JDK_JAVA_OPTIONS-} ${JAVA_TOOL_OPTIONS-}" =~ $collector ]]; then
    java_command+=(-XX:+UseParallelGC)
  fi
  read -r -d '' -a given <<<"${JAVA_OPTS-}" || true
  java_command+=(${given[@]+"${given[@]}"})

  # In the C locale, the JVM cannot open a file whose name is not ASCII.
  case $OSTYPE:${LC_ALL:-${LC_CTYPE:-${LANG:-C}}} in
    linux*:C | linux*:POSIX) export LC_ALL=C.UTF-8 ;;
  esac
}

# Prints the major version. The release file saves starting a JVM to ask.
_java_version() {
  local release
  release=$(dirname "$(readlink -f "$1" 2>/dev/null)")/../release
  if [[ -f $release ]]; then
    sed -n 's/^JAVA_VERSION="\([0-9]*\).*/\1/p' "$release"
  else
    "$1" -version 2>&1 | sed -n 's/.* version "\([0-9]*\).*/\1/p'
  fi
}
