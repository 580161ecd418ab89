package definition

import "github.com/tetratelabs/wazero/internal/sealed"

// An entry implements api.ExportDefinition, which functions and memories have in common.
type entry struct {
	sealed.Type
	module *Module
	item   item
}

func (e *entry) ModuleName() string { return e.module.name }

func (e *entry) Index() uint32 { return e.item.index }

func (e *entry) Import() (moduleName, name string, isImport bool) {
	imported, isImport := e.module.linking().imports[e.item]
	return imported.Module, imported.Name, isImport
}

func (e *entry) ExportNames() []string { return e.module.linking().exports[e.item] }
