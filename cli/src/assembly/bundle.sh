#!/usr/bin/env bash
# Adds a Java runtime and an ahead-of-time cache to the plain archive. `mvn -Pbundle package` runs it.
#
#   bundle.sh JDK_HOME TARGET_DIRECTORY VERSION
set -euo pipefail
jdk_home=$1 target_directory=$2 name=skewscope-$3
staging_directory=$target_directory/bundle
root=$staging_directory/$name

rm -rf "$staging_directory"
mkdir -p "$staging_directory/training"

tar -xzf "$target_directory/$name.tar.gz" -C "$staging_directory"

"$jdk_home/bin/java" -XX:TieredStopAtLevel=1 -cp "$root/lib/skewscope.jar" \
  "$(dirname "$0")/PrepareJars.java" "$root"/lib/*.jar

"$jdk_home/bin/jlink" --output "$root/runtime" --no-header-files --no-man-pages --strip-java-debug-attributes \
  --add-modules java.base,java.logging,java.management,java.naming,java.xml,jdk.management,jdk.net,jdk.unsupported

# train_cache FILE_NAME MAIN_CLASS ARGUMENT...
train_cache() {
  # Method profiles only make the JVM compile more methods at start-up.
  "$root/runtime/bin/java" -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Djdk.reflect.useNativeAccessorOnly=true \
    -XX:+UnlockDiagnosticVMOptions -XX:-AOTRecordTraining -XX:AOTCacheOutput="$root/lib/$1" -Xlog:aot*=error \
    --enable-native-access=ALL-UNNAMED -cp "$root/lib/skewscope.jar" "${@:2}" >/dev/null
}
train_cache help.aot dev.skewscope.cli.Main audit --help
train_cache skewscope.aot dev.skewscope.cli.training.CdsTrainingRun "$staging_directory/training" "$root"/lib/skewscope*.jar

# By default the JVM silently ignores a cache that does not match the launcher's options.
for command in help rules; do
  SKEWSCOPE_JAVA_OPTIONS=-XX:AOTMode=on "$root/bin/skewscope" "$command" >/dev/null
done

tar -C "$staging_directory" --owner=0 --group=0 --sort=name -c "$name" |
  gzip -9 >"$target_directory/$name-linux-$(uname -m).tar.gz"
