<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.thimble</groupId>
    <artifactId>thimble-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>thimble</artifactId>
  <description>An on-device neural-network runtime</description>

  <build>
    <resources>
      <resource>
        <directory>${thimble.build}/lib</directory>
        <targetPath>dev/thimble/native/${os.name}-${os.arch}</targetPath>
        <includes>
          <include>libthimble_jni.*</include>
        </includes>
      </resource>
    </resources>
  </build>
</project>
