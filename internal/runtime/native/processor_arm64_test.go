package native

import "testing"

func TestEntriesSynchronizeUnlessTheSystemDoes(t *testing.T) {
	stopSyncing()
	publish(make([]byte, 4))
	publishing.Lock()
	defer publishing.Unlock()
	if err := flushPipelines(); (entriesNeedNoSync != 0) != (err == nil) {
		t.Errorf("entriesNeedNoSync is %d, and the barrier's error %v", entriesNeedNoSync, err)
	}
}
