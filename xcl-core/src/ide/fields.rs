//! What can be written in a body: the fields of its struct, and the language's own words as if they were fields.

use std::sync::LazyLock;

use crate::base::words::{DEPENDS_ON, DISABLED, FOR_EACH, LIFECYCLE, VALIDATION};
use crate::schema::{Field, Level, Reading, Role, Scalar, Schema, Sort, Struct, Type, built_in};

/// The body of a block, or an object that stands for one.
#[derive(Clone, Copy)]
pub(super) struct Fields<'a> {
    pub body: &'a Struct,
    pub level: Level,
}

static WORDS: LazyLock<[Field; 5]> = LazyLock::new(|| {
    let word =
        |name: &str, ty, doc: &str| Field { doc: doc.into(), optional: true, ..Field::attribute(name.into(), ty) };
    let block = |name, ty, body: &Struct| Field { role: Role::Block, ..word(name, ty, &body.doc) };
    let (any, list) = (Type::Scalar(Scalar::Any), |element| Type::List(Box::new(element)));
    let depends_on = word(DEPENDS_ON, list(Type::Ref(Vec::new())), "What must be ready first, though it is not read.");
    [
        word(DISABLED, Type::Scalar(Scalar::Bool), "Whether the block is left out."),
        Field { reading: Reading::Syntax, ..depends_on },
        word(FOR_EACH, any.clone(), "An object or a list: the block is repeated for each key, which `each` reads."),
        block(LIFECYCLE, any.clone(), &built_in::LIFECYCLE.body),
        block(VALIDATION, list(any), Schema::default().body(Sort::Validation)),
    ]
});

impl<'a> Fields<'a> {
    /// The language's words that it takes. A field of the same name comes first.
    pub fn words(self, schema: &'a Schema) -> impl Iterator<Item = &'static Field> {
        // `lifecycle` has an effect only where a provider creates the type.
        let has_provider =
            matches!(self.level, Level::Top(sort) if schema.is_resource(sort) && !schema.is_lookup(sort));
        let is_offered =
            move |word: &str| schema.takes_word(self.body, self.level, word) && (word != LIFECYCLE || has_provider);
        WORDS.iter().filter(move |word| is_offered(&word.name))
    }

    /// The field or the word of this name. Where an enum's variant is not known, it is the first that any has.
    pub fn find(self, schema: &'a Schema, name: &str) -> Option<&'a Field> {
        let own = schema.bodies(self.body).find_map(|body| Some(body.field(name)?.1));
        own.or_else(|| self.words(schema).find(|word| word.name == name))
    }
}

/// The body of the blocks that a field holds. For an enum, `variant` is the first label.
pub(super) fn block_body<'a>(schema: &'a Schema, field: &Field, variant: Option<&str>) -> Option<Fields<'a>> {
    let (body, level) = match (field.ty.body(), field.name.as_str()) {
        (Some(body), _) => (&schema.structs[body], Level::Nested),
        (None, LIFECYCLE) => (&built_in::LIFECYCLE.body, Level::Plain),
        (None, VALIDATION) => (schema.body(Sort::Validation), Level::Plain),
        (None, _) => return None,
    };
    Some(Fields { body: variant.and_then(|name| schema.variant(body, name)).unwrap_or(body), level })
}
