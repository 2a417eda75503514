<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>dev.tutti</groupId>
  <artifactId>tutti-parent</artifactId>
  <version>0.1.0</version>
  <packaging>pom</packaging>

  <name>Tutti</name>
  <description>Nonblocking collectives for the JVM</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0.txt</url>
    </license>
  </licenses>

  <developers>
    <developer>
      <name>The Tutti authors</name>
    </developer>
  </developers>

  <modules>
    <module>shaded</module>
    <module>sched</module>
    <module>dsl</module>
    <module>algorithms</module>
    <module>show</module>
    <module>transport-aeron</module>
    <module>api</module>
    <module>cli</module>
    <module>bench</module>
    <module>tests</module>
  </modules>

  <properties>
    <maven.compiler.release>25</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <!-- These are slow or need root, so only ./soak and ./integration run them. -->
    <excludedGroups>soak,integration</excludedGroups>
    <aeron.version>1.54.4</aeron.version>
    <jgrapht.version>1.5.3</jgrapht.version>
    <jmh.version>1.37</jmh.version>
    <picocli.version>4.7.7</picocli.version>
    <slf4j.version>2.0.20</slf4j.version>
    <!-- By design, arrays and operations are compared by identity, waits yield, and tables are indexed by ordinal. -->
    <errorprone.options>-Xplugin:ErrorProne -Xep:ReferenceEquality:OFF -Xep:ThreadPriorityCheck:OFF -Xep:EnumOrdinal:OFF -XepOpt:NullAway:UnannotatedSubPackages=dev.tutti.shaded -XepDisableWarningsInGeneratedCode -XepExcludedPaths:.*/target/generated-.*</errorprone.options>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>net.openhft</groupId>
        <artifactId>chronicle-bytes</artifactId>
        <version>2026.5</version>
        <exclusions>
          <!-- A usage reporter. -->
          <exclusion>
            <groupId>net.openhft</groupId>
            <artifactId>chronicle-analytics</artifactId>
          </exclusion>
          <!-- Serves only mapped files, and brings JNA and JNR. -->
          <exclusion>
            <groupId>net.openhft</groupId>
            <artifactId>posix</artifactId>
          </exclusion>
        </exclusions>
      </dependency>
      <dependency>
        <groupId>com.code-intelligence</groupId>
        <artifactId>jazzer</artifactId>
        <version>0.30.0</version>
        <scope>test</scope>
      </dependency>
      <dependency>
        <groupId>org.slf4j</groupId>
        <artifactId>slf4j-api</artifactId>
        <version>${slf4j.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <version>1.0.1</version>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <version>6.1.3</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <version>3.27.7</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-enforcer-plugin</artifactId>
        <version>3.8.0</version>
        <executions>
          <execution>
            <goals>
              <goal>enforce</goal>
            </goals>
            <configuration>
              <rules>
                <requireJavaVersion>
                  <version>25</version>
                </requireJavaVersion>
                <requireMavenVersion>
                  <version>3.10</version>
                </requireMavenVersion>
                <bannedDependencies>
                  <excludes>
                    <exclude>net.openhft:chronicle-analytics</exclude>
                    <exclude>net.openhft:posix</exclude>
                  </excludes>
                </bannedDependencies>
              </rules>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-clean-plugin</artifactId>
        <version>3.5.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.5.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.16.0</version>
        <configuration>
          <!-- Tests reach internal packages, so they compile and run on the class path. -->
          <useModulePath>false</useModulePath>
          <compilerArgs>
            <arg>--add-modules=jdk.incubator.vector</arg>
            <arg>-Xlint:all,-processing,-restricted,-incubating,-try,-module,-requires-automatic,-requires-transitive-automatic</arg>
          </compilerArgs>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <version>3.5.1</version>
        <configuration>
          <archive>
            <manifest>
              <addDefaultImplementationEntries>true</addDefaultImplementationEntries>
            </manifest>
          </archive>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-install-plugin</artifactId>
        <version>3.2.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-deploy-plugin</artifactId>
        <version>3.2.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.7.0</version>
        <configuration>
          <argLine>--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED --add-modules=jdk.incubator.vector --enable-native-access=ALL-UNNAMED --add-opens=java.base/java.lang.reflect=ALL-UNNAMED --add-exports=java.base/sun.nio.ch=ALL-UNNAMED --add-exports=java.base/jdk.internal.ref=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow</argLine>
          <useModulePath>false</useModulePath>
          <failIfNoSpecifiedTests>false</failIfNoSpecifiedTests>
          <properties>
            <configurationParameters>
              junit.jupiter.execution.timeout.default = 120 s
              junit.jupiter.execution.timeout.thread.mode.default = SEPARATE_THREAD
            </configurationParameters>
          </properties>
        </configuration>
      </plugin>
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <version>3.12.0</version>
        <configuration>
          <java>
            <includes>
              <include>src/**/*.java</include>
              <include>examples/**/*.java</include>
              <include>scripts/*.java</include>
            </includes>
            <googleJavaFormat>
              <version>2.0.0</version>
            </googleJavaFormat>
          </java>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- What scripts/build makes. It has its own directories, so it never disturbs a test run or an IDE. -->
    <profile>
      <id>installed</id>
      <properties>
        <maven.test.skip>true</maven.test.skip>
        <installed.lib>${maven.multiModuleProjectDirectory}/build/next/lib</installed.lib>
      </properties>
      <build>
        <directory>${maven.multiModuleProjectDirectory}/build/modules/${project.artifactId}</directory>
        <plugins>
          <plugin>
            <artifactId>maven-jar-plugin</artifactId>
            <configuration>
              <archive>
                <manifest>
                  <addClasspath>true</addClasspath>
                </manifest>
              </archive>
            </configuration>
          </plugin>
          <plugin>
            <artifactId>maven-dependency-plugin</artifactId>
            <version>3.11.0</version>
            <executions>
              <execution>
                <phase>package</phase>
                <goals>
                  <goal>copy-dependencies</goal>
                </goals>
                <configuration>
                  <includeScope>runtime</includeScope>
                  <outputDirectory>${installed.lib}</outputDirectory>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
    <!-- What a repository wants beside each jar. -->
    <profile>
      <id>release</id>
      <build>
        <directory>${maven.multiModuleProjectDirectory}/build/release/${project.artifactId}</directory>
        <plugins>
          <plugin>
            <artifactId>maven-source-plugin</artifactId>
            <version>3.5.0</version>
            <executions>
              <execution>
                <goals>
                  <goal>jar-no-fork</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-javadoc-plugin</artifactId>
            <version>3.12.0</version>
            <configuration>
              <additionalOptions>--add-modules=jdk.incubator.vector</additionalOptions>
              <doclint>all,-missing</doclint>
              <!-- The plugin would also document the packages that modules export only to each other. -->
              <sourceFileIncludes>
                <include>module-info.java</include>
                <include>dev/tutti/*.java</include>
                <include>dev/tutti/algorithms/*.java</include>
                <include>dev/tutti/data/*.java</include>
                <include>dev/tutti/dsl/*.java</include>
                <include>dev/tutti/launch/*.java</include>
                <include>dev/tutti/show/*.java</include>
                <include>dev/tutti/simulate/*.java</include>
                <include>dev/tutti/verify/*.java</include>
              </sourceFileIncludes>
              <detectOfflineLinks>false</detectOfflineLinks>
            </configuration>
            <executions>
              <execution>
                <goals>
                  <goal>jar</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
    <!-- Static analysis triples the compile time, so a user's first build goes without it. -->
    <profile>
      <id>check</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <configuration>
              <compilerArgs combine.children="append">
                <arg>-Werror</arg>
                <arg>-XDcompilePolicy=simple</arg>
                <arg>--should-stop=ifError=FLOW</arg>
              </compilerArgs>
              <annotationProcessorPaths combine.children="append">
                <path>
                  <groupId>com.google.errorprone</groupId>
                  <artifactId>error_prone_core</artifactId>
                  <version>2.54.0</version>
                </path>
                <path>
                  <groupId>com.uber.nullaway</groupId>
                  <artifactId>nullaway</artifactId>
                  <version>0.14.4</version>
                </path>
              </annotationProcessorPaths>
            </configuration>
            <executions>
              <execution>
                <id>default-compile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>${errorprone.options} -Xep:NullAway:ERROR -XepOpt:NullAway:AnnotatedPackages=dev.tutti -XepOpt:NullAway:JSpecifyMode=true</arg>
                  </compilerArgs>
                </configuration>
              </execution>
              <execution>
                <id>default-testCompile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>${errorprone.options} -Xep:NullAway:OFF</arg>
                  </compilerArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
