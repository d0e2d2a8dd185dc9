<?xml version="1.0" encoding="UTF-8"?>
<!-- Not a module: only the accuracy benchmark resolves these dependencies. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>dev.skewscope</groupId>
  <artifactId>skewscope-workloads</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.redisson</groupId>
      <artifactId>redisson</artifactId>
      <version>4.8.0</version>
    </dependency>
  </dependencies>
</project>
