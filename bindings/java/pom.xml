<?xml version="1.0" encoding="UTF-8"?>
<!-- Describes the jar to Maven and Gradle. `cargo xtask jar` builds it, and fills in the version. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>bloomwire</groupId>
  <artifactId>bloomwire</artifactId>
  <version>@VERSION@</version>
  <name>Bloomwire</name>
  <description>Bloom filters that keep the rate you ask for, in one file format for every language</description>
  <licenses>
    <license>
      <name>MIT</name>
    </license>
    <license>
      <name>Apache-2.0</name>
    </license>
  </licenses>
</project>
