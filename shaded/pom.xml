<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.tutti</groupId>
    <artifactId>tutti-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>tutti-shaded</artifactId>
  <name>Tutti shaded</name>
  <description>Aeron and Agrona, relocated so that they do not conflict with a program's own</description>

  <properties>
    <!-- The installed form must not contain the original jars. -->
    <mdep.skip>true</mdep.skip>
    <maven.javadoc.skip>true</maven.javadoc.skip>
  </properties>

  <!-- Optional, so that no other project inherits the originals. -->
  <dependencies>
    <dependency>
      <groupId>io.aeron</groupId>
      <artifactId>aeron-driver</artifactId>
      <version>${aeron.version}</version>
      <optional>true</optional>
    </dependency>
  </dependencies>

  <build>
    <!-- The jar is built in the compile phase, so that `mvn test` finds it in the reactor. -->
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <execution>
            <id>default-compile</id>
            <phase>none</phase>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <id>default-jar</id>
            <phase>process-resources</phase>
            <configuration>
              <forceCreation>true</forceCreation>
              <archive>
                <manifest>
                  <addClasspath>false</addClasspath>
                </manifest>
                <manifestEntries>
                  <Automatic-Module-Name>dev.tutti.shaded</Automatic-Module-Name>
                </manifestEntries>
              </archive>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <version>3.6.2</version>
        <executions>
          <execution>
            <phase>compile</phase>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <artifactSet>
                <includes>
                  <include>io.aeron:*</include>
                  <include>org.agrona:*</include>
                </includes>
              </artifactSet>
              <filters>
                <!-- The resources serve only logging, thread affinity and stand-alone drivers. -->
                <filter>
                  <artifact>io.aeron:*</artifact>
                  <includes>
                    <include>io/aeron/**</include>
                  </includes>
                </filter>
                <filter>
                  <artifact>org.agrona:*</artifact>
                  <includes>
                    <include>org/agrona/**</include>
                  </includes>
                </filter>
              </filters>
              <relocations>
                <relocation>
                  <pattern>io.aeron</pattern>
                  <shadedPattern>dev.tutti.shaded.aeron</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.agrona</pattern>
                  <shadedPattern>dev.tutti.shaded.agrona</shadedPattern>
                </relocation>
                <!-- Renames the system properties, so that a program's -Daeron.* has no effect. -->
                <relocation>
                  <rawString>true</rawString>
                  <pattern>^(aeron|agrona)\.</pattern>
                  <shadedPattern>dev.tutti.shaded.$1.</shadedPattern>
                </relocation>
              </relocations>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
