//! The settings that are marked `include`.

use super::{Field, Schema, Struct};

impl Schema {
    /// For each such setting, the fields that lead to it from the top level.
    pub(crate) fn include_paths(&self) -> Vec<Vec<&Field>> {
        let mut paths = Vec::new();
        let has_any = self.structs.iter().flat_map(|body| &body.fields).any(|field| field.include);
        if let Some(settings) = self.settings_body().filter(|_| has_any) {
            self.add_include_paths(settings, &mut Vec::new(), &mut paths);
        }
        paths
    }

    fn add_include_paths<'s>(&'s self, body: &'s Struct, path: &mut Vec<&'s Field>, paths: &mut Vec<Vec<&'s Field>>) {
        for field in self.bodies(body).flat_map(Struct::settable) {
            // A struct may hold itself.
            if path.iter().any(|outer| outer.ty.body() == field.ty.body()) {
                continue;
            }
            path.push(field);
            match field.ty.body() {
                _ if field.include => paths.push(path.clone()),
                Some(inner) if !self.structs[inner].entity => self.add_include_paths(&self.structs[inner], path, paths),
                _ => {}
            }
            path.pop();
        }
    }
}
