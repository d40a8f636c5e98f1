<?xml version="1.0" encoding="UTF-8"?>
<!-- A user's project. `cargo xtask java` builds the manual's code in it, offline, with Debian's plugins. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId>
  <artifactId>manual</artifactId>
  <version>1</version>
  <properties>
    <maven.compiler.release>11</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>
  <dependencies>
    <dependency>
      <groupId>bloomwire</groupId>
      <artifactId>bloomwire</artifactId>
      <version>${bloomwire.version}</version>
    </dependency>
  </dependencies>
</project>
