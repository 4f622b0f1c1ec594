package printable

import "testing"

func TestOnlyTextKeepsItsLayout(t *testing.T) {
	const given = "é\x1b[2J\u009b\r\n\t"
	if line, text := Line(given), Text(given); line != "é\ufffd[2J\ufffd\ufffd\ufffd\ufffd" || text != "é\ufffd[2J\ufffd\ufffd\n\t" {
		t.Errorf("got %q and %q", line, text)
	}
}
