<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.skewscope</groupId>
    <artifactId>skewscope-parent</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>skewscope-executor</artifactId>

  <dependencies>
    <dependency>
      <groupId>dev.skewscope</groupId>
      <artifactId>skewscope-analyzer</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.skewscope</groupId>
      <artifactId>skewscope-collectors</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
