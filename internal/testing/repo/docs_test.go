package repo

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// These tests keep the documentation's links and paths true.

var (
	fencedCode   = regexp.MustCompile("(?ms)^ *```.*?^ *```$")
	inlineCode   = regexp.MustCompile("`[^`]+`")
	markdownLink = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor  = regexp.MustCompile(`[^\w -]`)
	pageMention  = regexp.MustCompile(`\bdocs/[\w/-]+\.md\b`)
	testMention  = regexp.MustCompile("`((?:Test|Fuzz)[A-Z]\\w*)`")
	testFunction = regexp.MustCompile(`(?m)^func ((?:Test|Fuzz)\w*)`)

	// repositoryPath matches a path that starts at one of the top-level folders.
	repositoryPath = regexp.MustCompile("(?:^|[\\s`(])(?:\\./)?((?:\\.ci|\\.github|bench|cmd|compile|docs|examples|internal|ir|wasi|wazero)/[\\w./*-]*)")
)

// pages lists the Markdown files in the root and under docs.
func pages() []string {
	var names []string
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md"} {
		names = append(names, must(fs.Glob(root(), pattern))...)
	}
	return names
}

// readText returns a file's text with Unix line ends, however it was checked out.
func readText(name string) string {
	return strings.ReplaceAll(string(must(os.ReadFile(name))), "\r\n", "\n")
}

// exists reports whether any file or folder matches a pattern.
func exists(pattern string) bool {
	return len(must(fs.Glob(root(), pattern))) > 0
}

// A link leads to a file, named from the root of the repository, and perhaps to a heading in it.
type link struct{ file, anchor string }

// linksOf returns the relative links of a page.
func linksOf(page string) []link {
	prose := fencedCode.ReplaceAllString(readText(page), "")
	prose = inlineCode.ReplaceAllString(prose, "code")
	var links []link
	for _, match := range markdownLink.FindAllStringSubmatch(prose, -1) {
		file, anchor, _ := strings.Cut(match[1], "#")
		switch {
		case file == "":
			links = append(links, link{page, anchor})
		case !strings.Contains(file, "://"):
			links = append(links, link{path.Join(path.Dir(page), file), anchor})
		}
	}
	return links
}

// anchorsOf returns the anchors that GitHub gives to a page's headings.
func anchorsOf(page string) []string {
	prose := fencedCode.ReplaceAllString(readText(page), "")
	var anchors []string
	for _, match := range heading.FindAllStringSubmatch(prose, -1) {
		words := notInAnchor.ReplaceAllString(strings.ToLower(match[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}

func TestLinksLeadSomewhere(t *testing.T) {
	for _, page := range pages() {
		for _, link := range linksOf(page) {
			switch {
			case !exists(link.file):
				t.Errorf("%s links to %s, which does not exist", page, link.file)
			case link.anchor != "" && !slices.Contains(anchorsOf(link.file), link.anchor):
				t.Errorf("%s links to #%s, which is no heading of %s", page, link.anchor, link.file)
			}
		}
	}
}

func TestEveryPageIsInAnIndex(t *testing.T) {
	indexed := slices.Concat(linksOf("README.md"), linksOf("docs/README.md"))
	for _, page := range pages() {
		if page != "README.md" && !slices.Contains(indexed, link{file: page}) {
			t.Errorf("neither README.md nor docs/README.md lists %s", page)
		}
	}
}

func TestPagesNamePathsThatExist(t *testing.T) {
	for _, page := range pages() {
		for _, match := range repositoryPath.FindAllStringSubmatch(readText(page), -1) {
			name := strings.TrimRight(match[1], "./") // a full stop, or the "/..." of a package pattern
			if !exists(name) {
				t.Errorf("%s names %s, which does not exist", page, name)
			}
		}
	}
}

func TestPagesNameTestsThatExist(t *testing.T) {
	declared := map[string]bool{}
	for _, file := range goFiles() {
		for _, match := range testFunction.FindAllStringSubmatch(readText(file), -1) {
			declared[match[1]] = true
		}
	}
	for _, page := range pages() {
		for _, match := range testMention.FindAllStringSubmatch(readText(page), -1) {
			if !declared[match[1]] {
				t.Errorf("%s names %s, which does not exist", page, match[1])
			}
		}
	}
}

func TestSourcesNamePagesThatExist(t *testing.T) {
	scripts := must(fs.Glob(root(), ".ci/*"))
	for _, file := range slices.Concat(goFiles(), scripts) {
		for _, page := range pageMention.FindAllString(readText(file), -1) {
			if !exists(page) {
				t.Errorf("%s names %s, which does not exist", file, page)
			}
		}
	}
}
