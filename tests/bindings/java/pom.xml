<?xml version="1.0" encoding="UTF-8"?>
<!-- A user's project. test_java.py copies it out of the checkout, and adds the docs' examples and the sample. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>consumer</groupId>
  <artifactId>consumer</artifactId>
  <version>1</version>

  <properties>
    <maven.compiler.release>8</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <thimble.version>0.1.0</thimble.version>
    <sources>src/main/java</sources>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.thimble</groupId>
      <artifactId>thimble-djl</artifactId>
      <version>${thimble.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.thimble</groupId>
      <artifactId>thimble-android</artifactId>
      <version>${thimble.version}</version>
      <type>aar</type>
    </dependency>
    <dependency>
      <groupId>junit</groupId>
      <artifactId>junit</artifactId>
      <version>4.13.2</version>
      <scope>test</scope>
    </dependency>
    <!-- Stubs to compile the Android sample against. -->
    <dependency>
      <groupId>com.google.android</groupId>
      <artifactId>android</artifactId>
      <version>4.1.1.4</version>
      <scope>provided</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <sourceDirectory>${sources}</sourceDirectory>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.13.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.3.1</version>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.5.2</version>
        <configuration>
          <argLine>-Xcheck:jni -Xmx256m</argLine>
          <classpathDependencyExcludes>com.google.android:android</classpathDependencyExcludes>
          <environmentVariables>
            <DJL_OFFLINE>true</DJL_OFFLINE>
            <OPT_OUT_TRACKING>true</OPT_OUT_TRACKING>
            <LC_ALL>C.UTF-8</LC_ALL>
            <!-- PoCL would replace the JVM's signal handlers. -->
            <LD_PRELOAD>${java.home}/lib/libjsig.so</LD_PRELOAD>
          </environmentVariables>
          <forkedProcessTimeoutInSeconds>600</forkedProcessTimeoutInSeconds>
          <systemPropertyVariables>
            <thimble.version>${thimble.version}</thimble.version>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- DJL's own PyTorch engine, for running RecordPyTorch in the checkout. -->
    <profile>
      <id>pytorch</id>
      <properties>
        <sources>../../../examples/android/src/main/java</sources>
      </properties>
      <build>
        <directory>../../../build/java-recording</directory>
      </build>
      <dependencies>
        <dependency>
          <groupId>ai.djl.pytorch</groupId>
          <artifactId>pytorch-engine</artifactId>
          <version>0.36.0</version>
        </dependency>
        <dependency>
          <groupId>ai.djl.pytorch</groupId>
          <artifactId>pytorch-jni</artifactId>
          <version>2.7.1-0.36.0</version>
        </dependency>
        <dependency>
          <groupId>ai.djl.pytorch</groupId>
          <artifactId>pytorch-native-cpu</artifactId>
          <version>2.7.1</version>
          <classifier>linux-x86_64</classifier>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
