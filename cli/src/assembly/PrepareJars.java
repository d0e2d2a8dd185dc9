import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeTransform;

/** Adapts the jars that {@code arguments} names to an ahead-of-time cache. */
void main(String[] arguments) throws IOException {
  for (String argument : arguments) {
    Path file = Path.of(argument);
    // The cache is valid only while a jar keeps its modification time, and tar drops fractions.
    FileTime modifiedTime = Files.getLastModifiedTime(file);
    try (FileSystem jar = FileSystems.newFileSystem(file)) {
      unsealPackages(jar.getPath("META-INF/MANIFEST.MF"));
      if (Files.isDirectory(jar.getPath("picocli"))) {
        addStackMaps(jar.getPath("picocli"));
      }
    }
    Files.setLastModifiedTime(file, modifiedTime);
  }
}

/**
 * The JVM defines a cached class's package as unsealed. If the manifest seals it, loading an
 * uncached class of that package then throws a SecurityException.
 */
void unsealPackages(Path manifest) throws IOException {
  String text = Files.exists(manifest) ? Files.readString(manifest) : "";
  if (text.contains("Sealed: true")) {
    Files.writeString(manifest, text.replace("Sealed: true", "Sealed: false"));
  }
}

/**
 * Picocli ships as Java 5 bytecode, which the cache cannot hold, so every start would parse and
 * verify it.
 */
void addStackMaps(Path packageDirectory) throws IOException {
  ClassFile classFile = ClassFile.of(ClassFile.StackMapsOption.GENERATE_STACK_MAPS);
  ClassTransform transform =
      ClassTransform.transformingMethodBodies(CodeTransform.ACCEPT_ALL)
          .andThen(
              ClassTransform.endHandler(type -> type.withVersion(ClassFile.JAVA_8_VERSION, 0)));
  try (Stream<Path> entries = Files.walk(packageDirectory)) {
    for (Path entry : entries.filter(path -> path.toString().endsWith(".class")).toList()) {
      Files.write(entry, classFile.transformClass(classFile.parse(entry), transform));
    }
  }
}
