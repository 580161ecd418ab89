//go:build linux

package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// These index figures.
const (
	perIteration = iota // nanoseconds
	wholeProcess        // nanoseconds, with compiling and instantiating
	peakMemory          // resident bytes
	numFigures
)

type figures [numFigures]float64

func medians(samples []figures) (middle figures) {
	for i := range middle {
		var values []float64
		for _, sample := range samples {
			values = append(values, sample[i])
		}
		slices.Sort(values)
		middle[i] = (values[(len(values)-1)/2] + values[len(values)/2]) / 2
	}
	return middle
}

func geometricMeans(all []figures) (means figures) {
	for i := range means {
		var logs float64
		for _, f := range all {
			logs += math.Log(f[i])
		}
		means[i] = math.Exp(logs / float64(len(all)))
	}
	return means
}

// A row is one benchmark.
type row struct {
	name             string
	wazero, tamarack figures
}

// ratios returns Tamarack's figures as fractions of wazero's.
func (r row) ratios() (ratios figures) {
	for i := range ratios {
		ratios[i] = r.tamarack[i] / r.wazero[i]
	}
	return ratios
}

// A section is one library.
type section struct {
	library string
	ours    bool
	rows    []row
}

// markdown returns a table for each library, and then one of their means.
func markdown(sections []section) string {
	var details, summary strings.Builder
	var everyRatio, everyMean []figures
	for _, s := range sections {
		fmt.Fprintf(&details, "| %s | wazero | Tamarack | Time | Whole process | Peak MB, wazero | Peak MB, Tamarack |\n", s.library)
		details.WriteString("|---|--:|--:|--:|--:|--:|--:|\n")
		var ratios []figures
		for _, r := range s.rows {
			ratio := r.ratios()
			ratios = append(ratios, ratio)
			fmt.Fprintf(&details, "| %s | %s | %s | %s | %s | %.0f | %.0f |\n",
				r.name, formatTime(r.wazero[perIteration]), formatTime(r.tamarack[perIteration]),
				formatRatio(ratio[perIteration]), formatRatio(ratio[wholeProcess]),
				r.wazero[peakMemory]/1e6, r.tamarack[peakMemory]/1e6)
		}
		details.WriteString("\n")
		summary.WriteString(summaryLine(s.library, ratios))
		if !s.ours {
			everyRatio = append(everyRatio, ratios...)
			everyMean = append(everyMean, geometricMeans(ratios))
		}
	}
	if len(everyMean) > 1 {
		summary.WriteString(summaryLine("All libraries, each benchmark counted once", everyRatio))
		summary.WriteString(summaryLine("All libraries, each library counted once", everyMean))
	}
	if len(sections) == 0 {
		return ""
	}
	const header = "| Geometric means | Count | Time | Worst time | Whole process | Peak memory |\n|---|--:|--:|--:|--:|--:|\n"
	return details.String() + header + summary.String()
}

func summaryLine(label string, ratios []figures) string {
	var worst float64
	for _, ratio := range ratios {
		worst = max(worst, ratio[perIteration])
	}
	mean := geometricMeans(ratios)
	return fmt.Sprintf("| %s | %d | %s | %s | %s | %s |\n", label, len(ratios),
		formatRatio(mean[perIteration]), formatRatio(worst), formatRatio(mean[wholeProcess]), formatRatio(mean[peakMemory]))
}

// formatRatio shows in bold where Tamarack is behind.
func formatRatio(ratio float64) string {
	switch {
	case ratio >= 1.005:
		return fmt.Sprintf("**%.2f**", ratio)
	case ratio < 0.01:
		return fmt.Sprintf("%.4f", ratio)
	default:
		return fmt.Sprintf("%.2f", ratio)
	}
}

// formatTime gives three significant digits.
func formatTime(nanoseconds float64) string {
	amount := nanoseconds
	for _, unit := range []string{"ns", "µs", "ms"} {
		if amount < 999.5 {
			return fmt.Sprintf("%.3g %s", amount, unit)
		}
		amount /= 1000
	}
	return fmt.Sprintf("%.3g s", amount)
}
