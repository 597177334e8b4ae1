#include "app/recorder/annotation_writer.h"

namespace warpline {

void AnnotationWriter::add(const spool::Annotation& annotation, const spool::RawRecord& raw) {
  if (annotation.kind == spool::Annotating::Mark) return write(raw, {});
  open_.emplace(annotation.id, raw);
}

void AnnotationWriter::add(const spool::RangeEnd& end, const spool::RawRecord& /*raw*/) {
  if (const auto range = open_.extract(end.id)) write(range.mapped(), file_.timeOf(end.time));
}

void AnnotationWriter::add(const spool::PayloadFieldSize& size, const spool::RawRecord& raw) {
  fieldSizes_[schemaId(raw.text<spool::PayloadFieldSize>(), size.schema)] = size;
}

void AnnotationWriter::add(const spool::PayloadField& field, const spool::RawRecord& raw) {
  const auto whole = [](std::uint64_t value) { return SqlValue(static_cast<std::int64_t>(value)); };
  const std::int64_t schema = schemaId(raw.text<spool::PayloadField>(), field.schema);
  const auto size = fieldSizes_.extract(schema);
  file_.database.insert(
      file_.tables.payloadFields,
      {globalPid_, schema, whole(field.index), whole(field.flags), whole(field.type), raw.text<spool::PayloadField>(1),
       whole(field.offset), size ? whole(size.mapped().length) : SqlValue(),
       size ? whole(size.mapped().packing) : SqlValue()});
}

void AnnotationWriter::add(const spool::BinaryPayload& payload, const spool::RawRecord& raw) {
  payloads_.emplace(payload.annotation, std::pair(payload.schema, raw.tail<spool::BinaryPayload>()));
}

void AnnotationWriter::finish() {
  for (const auto& [id, range] : open_) write(range, {});
}

void AnnotationWriter::write(const spool::RawRecord& raw, SqlValue end) {
  const spool::Annotation a = raw.as<spool::Annotation>().value_or(spool::Annotation());
  const std::string_view domain = raw.text<spool::Annotation>();
  std::string binary;
  while (const auto payload = payloads_.extract(a.id))
    binary += exportedPayload(domainId(domain), schemaId(domain, payload.mapped().first), payload.mapped().second);
  const NvtxType rangeType = a.kind == spool::Annotating::Push ? kPushPop : kStartEnd;
  file_.database.insert(file_.tables.nvtx,
                        {file_.timeOf(a.time),
                         end,
                         a.kind == spool::Annotating::Mark ? kMark : rangeType,
                         a.kind == spool::Annotating::Start && a.id != 0 ? static_cast<std::int64_t>(a.id) : SqlValue(),
                         a.category != 0 ? a.category : SqlValue(),
                         {},
                         raw.text<spool::Annotation>(1),
                         globalPid_ | (a.thread & kIdMask),
                         {},
                         {},
                         domainId(domain),
                         a.payload == spool::Payload::Whole ? a.whole : SqlValue(),
                         a.payload == spool::Payload::Real ? a.real : SqlValue(),
                         binary.empty() ? SqlValue() : SqlBlob{binary},
                         a.payload == spool::Payload::Unsigned ? a.whole : SqlValue()});
}

void AnnotationWriter::addName(NvtxType type, std::uint32_t thread, SqlValue category, std::string_view name,
                               std::int64_t domain) {
  file_.database.insert(
      file_.tables.nvtx,
      {0, {}, type, {}, category, {}, name, globalPid_ | (thread & kIdMask), {}, {}, domain, {}, {}, {}, {}});
}

std::int64_t AnnotationWriter::domainId(std::string_view name) {
  if (name.empty()) return 0;
  const auto [entry, isNew] = domains_.try_emplace(name, domains_.size() + 1);
  if (isNew) addName(kDomainCreated, pid_, {}, name, entry->second);
  return entry->second;
}

std::int64_t AnnotationWriter::schemaId(std::string_view domain, std::uint64_t schema) {
  constexpr std::int64_t kFirst = 1 << 24;
  return schemas_.try_emplace({domain, schema}, kFirst + std::ssize(schemas_)).first->second;
}

}  // namespace warpline
