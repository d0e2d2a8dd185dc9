# shellcheck shell=bash
# Puts the programs that tests and benchmarks need on PATH. Sourced from the project's root.
# Missing programs are unpacked into .tools/, which needs no root and changes nothing else.

TOOLS=$PWD/.tools
export PATH=$PATH:$TOOLS/bin

# Unpacks Debian packages, with those of their dependencies that are not installed.
unpack_debian_packages() {
  local apt=$TOOLS/apt package
  local options=(-qq -o "Dir::State::lists=$apt/lists" -o "Dir::Cache=$apt" -o Debug::NoLocking=1 -o APT::Sandbox::User="$(id -un)")
  mkdir -p "$apt/lists/partial" "$apt/archives/partial" "$TOOLS/debian"
  apt-get "${options[@]}" update >&2 || return
  apt-get "${options[@]}" install -y --download-only --reinstall --no-install-recommends "$@" >&2 || return
  for package in "$apt"/archives/*.deb; do
    dpkg -x "$package" "$TOOLS/debian" && rm "$package" || return
  done
}

# Writes a launcher that runs an unpacked program with the unpacked libraries and fonts.
write_debian_launcher() {
  local program=$1 install_directory=$TOOLS/debian binary libraries
  # Debian's /usr/bin/chromium is a script that works only from there.
  for binary in "$install_directory/usr/lib/$program/$program" "$install_directory/usr/bin/$program" "$install_directory/usr/sbin/$program" \
    "$install_directory/usr/bin/$program"[0-9]* ''; do
    [[ ! -x $binary ]] || break
  done
  [[ -n $binary ]] || return
  libraries=$(printf '%s:' "$install_directory"/{usr/,}lib/*-linux-gnu{,/pulseaudio})
  mkdir -p "$TOOLS/bin"
  {
    echo '#!/usr/bin/env bash'
    printf 'export LD_LIBRARY_PATH=%q\n' "${libraries%:}"
    [[ -d /etc/fonts ]] || printf 'export FONTCONFIG_PATH=%q XDG_DATA_HOME=%q\n' "$install_directory/etc/fonts" "$install_directory/usr/share"
    printf 'exec %q "$@"\n' "$binary"
  } >"$TOOLS/bin/$program"
  chmod +x "$TOOLS/bin/$program"
}

# require_programs PROGRAM:DEBIAN_PACKAGE...
require_programs() {
  local entry programs=() packages=() program
  for entry in "$@"; do
    if ! type -P "${entry%:*}" >/dev/null; then
      programs+=("${entry%:*}")
      packages+=("${entry#*:}")
    fi
  done
  ((${#programs[@]})) || return 0
  echo "Unpacking into .tools/: ${programs[*]}" >&2
  if command -v apt-get >/dev/null && unpack_debian_packages "${packages[@]}"; then
    for program in "${programs[@]}"; do write_debian_launcher "$program" || break; done
    type -P "${programs[-1]}" >/dev/null && return
  fi
  echo "Not on PATH: ${programs[*]}. On Debian, install them with:" >&2
  echo "  sudo apt-get install $(printf '%s\n' "${packages[@]}" | sort -u | xargs)" >&2
  exit 1
}

print_ruby_library_path() {
  local IFS=: directories=("$TOOLS"/debian/usr/share/rubygems-integration/all/gems/*/lib
    "$TOOLS"/debian/usr/lib/{,*-linux-gnu/}ruby/{[0-9]*,vendor_ruby})
  echo "${directories[*]}"
}

# Provides Ruby with redis-rb and PHP with Predis, whose key placement the tests compare against.
install_client_libraries() {
  local install_directory=$TOOLS/debian
  require_programs ruby:ruby php:php-cli
  [[ -d $install_directory/usr/share/php/Predis ]] || unpack_debian_packages ruby-redis php-predis
  # Not RUBYLIB, which would break the JRuby that writes the man pages.
  REDIS_RB_PATH=$(print_ruby_library_path)
  export REDIS_RB_PATH PREDIS_PATH=$install_directory/usr/share/php
}

# Provides the applications of the accuracy benchmark, and copies their programs to $WORKLOADS.
install_workloads() {
  local install_directory=$TOOLS/debian
  export WORKLOADS=$TOOLS/workloads
  mkdir -p "$WORKLOADS"
  require_programs ruby:ruby
  [[ -x $install_directory/usr/bin/sidekiq && -d $install_directory/usr/lib/python3/dist-packages/celery ]] ||
    unpack_debian_packages ruby-sidekiq python3-celery python3-redis python3-minimal python3-pkg-resources
  cmp -s {cli/src/test/workloads,"$WORKLOADS"}/package.json || rm -rf "${WORKLOADS:?}/node_modules"
  cmp -s {cli/src/test/workloads,"$WORKLOADS"}/pom.xml || rm -rf "${WORKLOADS:?}/lib"
  cp cli/src/test/workloads/* "$WORKLOADS"
  [[ -d $WORKLOADS/node_modules ]] || (cd "$WORKLOADS" && npm install --ignore-scripts --no-audit --no-fund >&2)
  [[ -d $WORKLOADS/lib ]] ||
    mvn -q -B -f "$WORKLOADS/pom.xml" dependency:copy-dependencies -DoutputDirectory="$WORKLOADS/lib" >&2
  RUBYLIB=$(print_ruby_library_path)
  export RUBYLIB PYTHONPATH=$install_directory/usr/lib/python3/dist-packages DEBIAN_PYTHON=/usr/bin/python3
  [[ -x $DEBIAN_PYTHON ]] || DEBIAN_PYTHON=$install_directory/usr/bin/python3
}

# install_conda_server PACKAGE=VERSION prints the directory that holds that server's programs.
install_conda_server() {
  local install_directory=$TOOLS/${1/=/-}
  if [[ ! -x $install_directory/bin/redis-server ]]; then
    if ! command -v micromamba >/dev/null; then
      echo "$1 comes from conda-forge. Install micromamba, or run: conda create -p $install_directory -c conda-forge $1" >&2
      return 1
    fi
    micromamba create -q -y -p "$install_directory" -c conda-forge "$1" >&2 || return
  fi
  echo "$install_directory/bin"
}

# Runs a class from the tests' class path, which has the fixtures for real servers.
run_test_class() {
  mvn -q -B test-compile dependency:build-classpath -Dmdep.outputFile=target/test.classpath >&2
  "${JAVA_HOME:+$JAVA_HOME/bin/}java" -XX:+UseSerialGC --enable-native-access=ALL-UNNAMED -Dskewscope.root="$PWD" \
    -cp "cli/target/test-classes:cli/target/classes:$(<cli/target/test.classpath)" "$@"
}
