//! The fields that each kind of debug node has in text, and what each takes.

use super::node::NodeKind;

/// What a field takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FieldClass {
    /// `$`.
    String,
    /// `!`: a node, a string or `null`.
    Metadata,
    /// `?`.
    Boolean,
    /// `#`: a number that is not negative.
    Count,
    /// `*`: any number, or metadata.
    NumberOrMetadata,
    /// `=`: a number, or names such as `DW_TAG_member` and `DIFlagPublic`.
    Named,
}

/// Each name follows the sign of its class, and one that is required ends in `.`.
fn schema(kind: NodeKind) -> &'static str {
    match kind {
        NodeKind::Tuple | NodeKind::Expression | NodeKind::Other => "",
        NodeKind::Location => {
            "#line #column !scope. !inlinedAt ?isImplicitCode #atomGroup #atomRank"
        }
        NodeKind::CompileUnit => {
            "=language =sourceLanguageName #sourceLanguageVersion !file. $producer ?isOptimized \
             $flags #runtimeVersion $splitDebugFilename =emissionKind !enums !retainedTypes \
             !globals !imports !macros #dwoId ?splitDebugInlining ?debugInfoForProfiling \
             =nameTableKind ?rangesBaseAddress $sysroot $sdk"
        }
        NodeKind::File => "$filename. $directory. =checksumkind $checksum $source",
        NodeKind::Subprogram => {
            "!scope $name $linkageName !file #line !type ?isLocal ?isDefinition #scopeLine \
             !containingType =virtuality #virtualIndex *thisAdjustment =flags =spFlags \
             ?isOptimized !unit !templateParams !declaration !retainedNodes !thrownTypes \
             !annotations $targetFuncName ?keyInstructions"
        }
        NodeKind::LexicalBlock => "!scope. !file #line #column",
        NodeKind::LexicalBlockFile => "!scope. !file #discriminator.",
        NodeKind::Namespace => "!scope. $name ?exportSymbols",
        NodeKind::Module => {
            "!scope. $name. $configMacros $includePath $apinotes !file #line ?isDecl"
        }
        NodeKind::LocalVariable => {
            "!scope. $name #arg !file #line !type =flags #align !annotations"
        }
        NodeKind::Label => "!scope. $name. !file. #line. #column ?isArtificial #coroSuspendIdx",
        NodeKind::GlobalVariable => {
            "$name !scope $linkageName !file #line !type ?isLocal ?isDefinition !templateParams \
             !declaration #align !annotations"
        }
        NodeKind::GlobalVariableExpression => "!var. !expr.",
        NodeKind::BasicType => {
            "=tag $name *size #align #dataSize =encoding #num_extra_inhabitants =flags"
        }
        NodeKind::DerivedType => {
            "=tag. $name !file #line !scope !baseType. *size #align *offset =flags !extraData \
             #dwarfAddressSpace !annotations #ptrAuthKey ?ptrAuthIsAddressDiscriminated \
             #ptrAuthExtraDiscriminator ?ptrAuthIsaPointer ?ptrAuthAuthenticatesNullValues"
        }
        NodeKind::CompositeType => {
            "=tag. $name !file #line !scope !baseType *size #align *offset =flags !elements \
             =runtimeLang =enumKind !vtableHolder !templateParams $identifier !discriminator \
             !dataLocation !associated !allocated *rank !annotations #num_extra_inhabitants \
             !specification !bitStride"
        }
        NodeKind::SubroutineType => "=flags =cc !types.",
        NodeKind::Subrange => "*count *lowerBound *upperBound *stride",
        NodeKind::Enumerator => "$name. *value. ?isUnsigned",
        NodeKind::TemplateTypeParameter => "$name !type. ?defaulted",
        NodeKind::TemplateValueParameter => "=tag $name !type ?defaulted !value.",
        NodeKind::ImportedEntity => "=tag. !scope. !entity !file #line $name !elements",
        NodeKind::Macro => "=type. #line $name. $value",
        NodeKind::MacroFile => "=type #line !file. !nodes",
    }
}

impl NodeKind {
    /// Each field's name, its class, and whether it is required.
    fn fields(self) -> impl Iterator<Item = (&'static str, FieldClass, bool)> {
        schema(self).split_whitespace().map(|entry| {
            let (sign, name) = entry.split_at(1);
            let class = match sign {
                "$" => FieldClass::String,
                "!" => FieldClass::Metadata,
                "?" => FieldClass::Boolean,
                "#" => FieldClass::Count,
                "*" => FieldClass::NumberOrMetadata,
                _ => FieldClass::Named,
            };
            (name.trim_end_matches('.'), class, name.ends_with('.'))
        })
    }

    pub(crate) fn field_class(self, name: &[u8]) -> Result<FieldClass, String> {
        let found = self.fields().find(|field| field.0.as_bytes() == name);
        let unknown = || format!("`{}` has no field `{}`", self.keyword(), name.escape_ascii());
        found.map(|field| field.1).ok_or_else(unknown)
    }

    /// Checks that the names are those of its fields, each at most once, and that none is missing.
    pub(crate) fn check_field_names(self, names: &[&[u8]]) -> Result<(), String> {
        for (position, name) in names.iter().enumerate() {
            self.field_class(name)?;
            if names[..position].contains(name) {
                return Err(format!("the field `{}` is given twice", name.escape_ascii()));
            }
        }
        match self.fields().find(|field| field.2 && !names.contains(&field.0.as_bytes())) {
            Some((name, ..)) => Err(format!("`{}` needs the field `{name}`", self.keyword())),
            None => Ok(()),
        }
    }
}
