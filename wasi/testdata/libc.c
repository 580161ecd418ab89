// Reports, through wasi-libc, what it was granted and what it may do with it.
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static void show(const char *path) {
  char line[64] = "";
  FILE *f = fopen(path, "r");
  if (f && fgets(line, sizeof line, f)) printf("%s: %s\n", path, line);
  else printf("%s: errno %d\n", path, errno);
  if (f) fclose(f);
}

static void append(const char *path) {
  FILE *f = fopen(path, "a");
  if (!f) printf("append %s: errno %d\n", path, errno);
  else fputs("+", f), fclose(f);
}

int main(int argc, char **argv) {
  for (int i = 0; i < argc; i++) printf("arg %s\n", argv[i]);
  printf("GREETING %s, PATH %s\n", getenv("GREETING"), getenv("PATH") ? "set" : "unset");
  for (int c; (c = getchar()) != EOF;) putchar(c);
  printf("terminal %d\n", isatty(1));

  mkdir("/work/made", 0777);
  append("/work/made/draft");
  append("/work/made/draft");
  rename("/work/made/draft", "/work/final");
  append("/locked/file");
  append("/assets/dir/file");
  show("/work/final");
  show("/locked/file");
  show("/assets/link");
  show("/assets/out");
  show("/work/../locked/file");

  struct dirent **names;
  for (int i = 0, n = scandir("/assets", &names, NULL, alphasort); i < n; i++) printf("%s ", names[i]->d_name);

  long before = time(NULL);
  sleep(3600);
  unsigned char random[2];
  getentropy(random, sizeof random);
  printf("\ntime %ld + %ld, random %c%c\n", before, (long)time(NULL) - before, random[0], random[1]);
  fputs("goodbye\n", stderr);
  return 3;
}
