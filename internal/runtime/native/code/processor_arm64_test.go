package code

import "testing"

func TestEntriesSynchronizeUnlessTheSystemDoes(t *testing.T) {
	stopSyncing()
	publish(make([]byte, 4))
	publishing.Lock()
	defer publishing.Unlock()
	if err := flushPipelines(); (EntriesNeedNoSync != 0) != (err == nil) {
		t.Errorf("EntriesNeedNoSync is %d, and the barrier's error %v", EntriesNeedNoSync, err)
	}
}
