package judgetest

// Pom builds with the plugins and the JUnit 4 and 5 that Debian packages.
const Pom = `<project>
<modelVersion>4.0.0</modelVersion><groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
<properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target></properties>
<dependencies>
<dependency><groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId><version>debian</version></dependency>
<dependency><groupId>org.junit.vintage</groupId><artifactId>junit-vintage-engine</artifactId><version>debian</version></dependency>
</dependencies>
</project>
`

// Maven is a command that runs Maven with Debian's packages as its only repository.
const Maven = `MAVEN_OPTS="$MAVEN_OPTS -XX:TieredStopAtLevel=1" mvn --batch-mode --quiet --offline -Dmaven.repo.local=/usr/share/maven-repo`
