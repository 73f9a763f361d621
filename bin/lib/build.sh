# Sourced by the scripts in bin/. Works with bash 3.2, which macOS ships.

# build_if_stale ROOT MODULE JAR [SOURCE_MODULE...]
#
# Packages MODULE and the modules it needs, unless that was done after the last change to the poms
# and main sources of MODULE and each SOURCE_MODULE. Paths are relative to ROOT. The variable
# build_profile may name a Maven profile that has MODULE.
#
# Maven writes MODULE/target/build.stamp as the last step of packaging, so a build by any route
# counts, and one that was cut short does not. Maven leaves an unchanged jar untouched, so the
# jar's own time would not do.
build_if_stale() (
  cd "$1" || exit
  local module=$2 jar=$3
  shift 3
  local stamp=$module/target/build.stamp

  _is_built "$stamp" "$jar" "$module" "$@" && exit
  _lock_build || exit
  # Another copy may have built while this one waited.
  _is_built "$stamp" "$jar" "$module" "$@" && exit

  if ! command -v mvn >/dev/null; then
    echo "semel: Maven is needed to build $module, but mvn is not on the PATH." >&2
    exit 1
  fi
  echo "Building $module ..." >&2
  # A dependency that was dropped or downgraded would otherwise stay on the class path.
  if [[ -n $(find pom.xml "$module/pom.xml" "${@/%//pom.xml}" -newer "$stamp" 2>/dev/null) ]]; then
    rm -rf "$module/target/lib"
  fi
  rm -f "$stamp"
  touch target/build.started
  # Standard input belongs to the command that follows, and the lock must not outlive this shell.
  local output status=0
  output=$(mvn -q -B -Dquick -DskipTests -Dmaven.test.skip package -pl "$module" -am \
    ${build_profile:+"-P$build_profile"} </dev/null 2>&1 9>&-) || status=$?
  # Some versions of Maven reset the colours even in batch mode.
  output=${output//$'\e'\[0m/}
  if [[ -n $output ]]; then printf '%s\n' "$output" >&2; fi
  if ((status != 0)); then
    echo "semel: the build failed." >&2
    exit 1
  fi
  # Dated from the start, so that an edit made during the build causes another.
  touch -r target/build.started "$stamp"
)

_is_built() {
  local stamp=$1 jar=$2 module sources=(pom.xml)
  shift 2
  [[ -f $stamp && -f $jar ]] || return 1
  for module; do
    sources+=("$module/pom.xml")
    if [[ -d $module/src/main ]]; then sources+=("$module/src/main"); fi
  done
  # Directories count too: their times show that a file was deleted.
  [[ -z $(find "${sources[@]}" -newer "$stamp" -print -quit) ]]
}

# Holds a lock until the calling subshell ends, however it ends.
_lock_build() {
  mkdir -p target && exec 9>target/build.lock || return
  if command -v flock >/dev/null; then
    flock 9
  else
    perl -e 'open(my $lock, ">&=", 9) or die $!; flock($lock, 2) or die $!'
  fi
}
