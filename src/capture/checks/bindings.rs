//! Judges what a dispatch finds on the units of its variables.

use super::errors;
use super::faults::{Doubt, Fault, Faults, MOST_FAULTS};
use super::textures;
use crate::capture::kernel::Kernel;
use crate::capture::protocol::SiteId;
use crate::capture::sites::Sites;
use crate::capture::state::context::{Context, Point};
use crate::capture::state::given::{Connection, Given};
use crate::model::{Code, Finding, Level, Role};
use crate::plan::units::{self, Placed};
use crate::plan::views::{Bound, Facts, View};
use crate::plan::{aliasing, mismatches};

/// The checks of one dispatch's bindings.
pub struct Review<'a> {
    pub context: &'a Context,
    pub kernel: &'a Kernel,
    pub connections: &'a [Connection<'a>],
    pub site: SiteId,
    pub sites: &'a Sites,
    pub faults: &'a mut Faults,
    /// A finding after which GL leaves the dispatch's results undefined.
    pub undefined_by: Option<Code>,
}

impl Review<'_> {
    pub fn run(&mut self) {
        self.failed_binds();
        let are_shared = self.shared_units();
        for connection in self.connections {
            // What is amiss with the resource on a unit that nobody chose would mislead.
            let is_explained = self.context.failed_binds.contains_key(&connection.point)
                || are_shared.contains(&connection.point);
            if !is_explained && self.has_storage(connection) && connection.variable.named {
                self.resource(connection);
            }
        }
        self.aliases();
    }

    /// Reports a fault of one variable. `is_grave` says that it leaves the dispatch undefined.
    fn report(
        &mut self,
        code: Code,
        connection: &Connection,
        is_grave: bool,
        word: impl FnOnce() -> Fault,
    ) {
        if is_grave {
            self.undefined_by.get_or_insert(code);
        }
        let (kernel, site) = (self.kernel, self.site);
        self.faults
            .report(code, site, (kernel.id, connection.index), || {
                let mut fault = word().call(site, "dispatched here");
                if code == Code::UnboundResource {
                    // The call that is wrong is missing, so the dispatch stands for it.
                    fault.calls.reverse();
                }
                (!kernel.allows(&fault.finding)).then_some(fault)
            });
    }

    fn failed_binds(&mut self) {
        for (point, failure) in &self.context.failed_binds {
            let is_used = self.connections.iter().any(|it| it.point == *point);
            // Draws seldom use these, so the call was meant for a dispatch, if at a wrong index.
            let is_for_compute = match *point {
                Point::Buffer { target, .. } => !matches!(
                    target,
                    glow::UNIFORM_BUFFER | glow::TRANSFORM_FEEDBACK_BUFFER
                ),
                Point::Image { .. } => true,
                Point::Texture { .. } => false,
            };
            let is_missed =
                || (self.connections.iter()).any(|it| matches!(it.given, Given::Nothing));
            if is_used || (is_for_compute && is_missed()) {
                errors::report(failure, self.sites.function(failure.site), self.faults);
                self.undefined_by.get_or_insert(Code::GlError);
            }
        }
    }

    fn shared_units(&mut self) -> Vec<Point> {
        fn placed<'a>(connection: &Connection<'a>) -> Placed<'a> {
            Placed {
                variable: connection.variable,
                unit: connection.unit.index,
                is_assigned: connection.unit.is_assigned,
            }
        }
        let mut points = Vec::new();
        for (at, later) in self.connections.iter().enumerate() {
            let mut earlier = self.connections[..at].iter().map(placed);
            let second = placed(later);
            if let Some(first) = earlier.find(|first| units::share_by_default(first, &second)) {
                points.push(later.point);
                let word = || Fault::new(units::shared_binding(&first, &second));
                self.report(Code::SharedBinding, later, false, word);
            }
        }
        points
    }

    /// Whether there is anything on the variable's unit. If not, that is reported.
    fn has_storage(&mut self, connection: &Connection) -> bool {
        let (given, variable) = (&connection.given, connection.variable);
        let (has_storage, failure) = match (given, given.texture()) {
            (Given::Buffer(range), _) => {
                let buffer = range.buffer.borrow();
                (buffer.size > 0, buffer.failure.clone())
            }
            (_, Some(texture)) => (
                texture.borrow().has_storage(),
                texture.borrow().failure.clone(),
            ),
            (_, None) => (false, None),
        };
        if let Some(failure) = &failure {
            errors::report(failure, self.sites.function(failure.site), self.faults);
            self.undefined_by.get_or_insert(Code::GlError);
        }
        if has_storage || failure.is_some() {
            return has_storage;
        }
        let (context, connections, kernel) = (self.context, self.connections, self.kernel.id);
        self.report(Code::UnboundResource, connection, false, || {
            let title = (!matches!(given, Given::Nothing)).then(|| given.title());
            let finding = units::unbound(variable, connection.unit.index, title.as_deref());
            // A replay cannot tell whether a uniform block was read.
            let can_tell =
                finding.level == Level::Error && !matches!(variable.role, Role::Uniform(_));
            let fault = match title {
                Some(_) => Fault::new(finding.help("allocate it before the dispatch"))
                    .call(given.bound_at(), "bound here"),
                None => unbound(finding, context, connection, connections),
            };
            fault.doubt(can_tell.then_some(Doubt::NeverTouched { kernel }))
        });
        false
    }

    fn resource(&mut self, connection: &Connection) {
        let (given, variable) = (&connection.given, connection.variable);
        let with_calls = |finding| {
            Fault::new(finding)
                .call(given.bound_at(), "bound here")
                .call(given.allocated_at(), "allocated here")
        };
        if let Given::Image(image) = given
            && units::exceeds(variable, image.access)
        {
            self.report(Code::AccessMismatch, connection, true, || {
                let finding = units::access_mismatch(variable, &given.title(), image.access);
                Fault::new(finding).call(image.site, "bound here")
            });
        }
        let findings = match given {
            Given::Buffer(range) => of_buffer(connection, range.part().span),
            _ => textures::check(connection),
        };
        let has_sampler = matches!(given, Given::Sampled(..))
            && self.context.samplers.contains_key(&connection.unit.index);
        for mut finding in findings {
            if has_sampler && finding.code == Code::IncompleteTexture {
                finding = finding.note(
                    "a sampler object is bound to the unit, so its filters count, not the \
                     texture's: they are set with glSamplerParameteri",
                );
            }
            // Mesa ignores an image's filters, so engines ship with this, and their stores arrive.
            let unfiltered = textures::incomplete_by_filters(connection)
                .filter(|_| finding.code == Code::IncompleteTexture);
            if self.faults.unfiltered.len() < MOST_FAULTS {
                self.faults.unfiltered.extend(unfiltered);
            }
            let doubt = unfiltered.map(|memory| Doubt::FilteredLater { memory });
            self.report(finding.code, connection, doubt.is_none(), || {
                with_calls(finding).doubt(doubt)
            });
        }
    }

    fn aliases(&mut self) {
        if !self.connections.iter().any(|it| it.variable.restrict) {
            return;
        }
        let mut parts = Vec::new();
        for connection in self.connections {
            // Which of several levels a sampler reads is not known.
            connection.given.for_each_part(|part, has_levels| {
                parts.extend((!has_levels).then_some((connection, part)));
            });
        }
        let reaches: Vec<_> = (parts.iter())
            .map(|(connection, part)| aliasing::Reach {
                variable: connection.variable,
                name: &part.title,
                resource: part.memory.borrow().id,
                span: part.span.clone(),
            })
            .collect();
        for finding in aliasing::among(&reaches) {
            let mut all = self.connections.iter();
            if let Some(about) = all.find(|it| it.variable.place == finding.place) {
                let word = || Fault::new(finding).call(about.given.bound_at(), "bound here");
                self.report(Code::RestrictAlias, about, true, word);
            }
        }
    }
}

fn of_buffer(connection: &Connection, span: std::ops::Range<usize>) -> Vec<Finding> {
    let (title, len) = (connection.given.title(), span.len());
    let bound = Bound {
        index: connection.index,
        variable: connection.variable,
        name: &title,
        resource: 0,
        holds_raw_bytes: true,
        view: View::Buffer(span),
    };
    let layout = connection.variable.role.layout();
    let Some(layout) = layout.filter(|_| mismatches::is_short(&bound)).cloned() else {
        return Vec::new();
    };
    let stride = None;
    mismatches::find(
        &bound,
        &Facts::Buffer {
            len,
            layout,
            stride,
        },
    )
    .collect()
}

/// Adds what the program may have meant: something bound where this shader has no variable.
fn unbound(
    finding: Finding,
    context: &Context,
    connection: &Connection,
    all: &[Connection],
) -> Fault {
    let unit = connection.unit.index;
    let is_unused = |point: Point| all.iter().all(|it| it.point != point);
    let (call, strays): (String, Vec<(u32, SiteId)>) = match connection.point {
        Point::Buffer { target, .. } => {
            let name = match target {
                glow::UNIFORM_BUFFER => "GL_UNIFORM_BUFFER",
                glow::ATOMIC_COUNTER_BUFFER => "GL_ATOMIC_COUNTER_BUFFER",
                _ => "GL_SHADER_STORAGE_BUFFER",
            };
            let strays = context.ranges.iter().filter_map(|(&(on, index), range)| {
                (on == target && is_unused(Point::Buffer { target, index }))
                    .then_some((index, range.site))
            });
            (
                format!("glBindBufferBase({name}, {unit}, …)"),
                strays.collect(),
            )
        }
        Point::Image { .. } => {
            let strays = (context.images.iter()).map(|(&unit, image)| (unit, image.site));
            let strays = strays.filter(|&(unit, _)| is_unused(Point::Image { unit }));
            (format!("glBindImageTexture({unit}, …)"), strays.collect())
        }
        Point::Texture { .. } => (format!("glBindTextureUnit({unit}, …)"), Vec::new()),
    };
    let fault = Fault::new(finding.help(format!("call {call} before the dispatch")));
    match strays[..] {
        [(index, site)] => fault.call(
            site,
            format!("this binds to {index}, which the shader does not use"),
        ),
        _ => fault,
    }
}
