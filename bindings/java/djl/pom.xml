<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.thimble</groupId>
    <artifactId>thimble-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>thimble-djl</artifactId>
  <description>Thimble as an engine of the Deep Java Library</description>

  <dependencies>
    <dependency>
      <groupId>dev.thimble</groupId>
      <artifactId>thimble</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>ai.djl</groupId>
      <artifactId>api</artifactId>
      <version>0.36.0</version>
    </dependency>
  </dependencies>
</project>
